package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.OptionalLong;
import org.shieldkv.internal.crypto.Aead;

/**
 * The length of a file's content as its framing states it. That needs no key, and so proves
 * nothing: whoever can falsify it can also cut the file.
 */
public final class ClaimedLength {
  private ClaimedLength() {}

  /** Empty if no whole file in the chunked layout has that size. */
  public static OptionalLong ofChunked(long storedBytes) {
    long body = storedBytes - FileHeader.BYTES - Aead.TAG_BYTES;
    long rest = body % Chunks.STORED_BYTES;
    return body < 0 || rest >= Chunks.CONTENT_BYTES
        ? OptionalLong.empty()
        : OptionalLong.of(body / Chunks.STORED_BYTES * Chunks.CONTENT_BYTES + rest);
  }

  /** For a log without holes, whose end may be torn. It reads the last block or two. */
  public static long ofLog(PositionedInput input) throws IOException {
    byte[] block = new byte[Frames.BLOCK_BYTES];
    long size = input.size();
    long start = Frames.blockStart(size - Mark.FRAME_BYTES);
    int length = Frames.readRestOfBlock(input, start, block);
    Mark first = Mark.parse(start, block, 0, length);
    if (first == null) {
      // Too long rather than too short, so that a reader goes on to meet the damage.
      return size < FileHeader.BYTES + Mark.FRAME_BYTES ? 0 : size;
    }
    long offset = first.point().offset();
    for (int at = 0; at + Frames.HEAD_BYTES <= length; ) {
      int head = Frames.headAt(block, at);
      at += Frames.paddedBytes(start + at, Frames.bodyLength(head));
      if (at <= length && Frames.type(head) == Frames.DATA) {
        offset += Frames.bodyLength(head);
      }
    }
    return offset < 0 || offset > size ? size : offset;
  }
}
