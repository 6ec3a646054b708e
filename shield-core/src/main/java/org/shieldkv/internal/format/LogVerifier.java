package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.shieldkv.internal.format.Verification.Damage;

/** Reads a whole log, going on after damage, and looks at what lies beyond its end. */
final class LogVerifier {
  /** Each failure may decrypt most of a block. Ciphertext fails less than once in a block. */
  private static final int MAX_FAILURES_PER_BLOCK = 32;

  private LogVerifier() {}

  static Verification verify(PositionedInput input, FileKey key) throws IOException {
    LogCursor cursor = new LogCursor(input, key);
    List<Damage> damage = new ArrayList<>();
    long contentBytes = 0;
    for (boolean more = true; more; ) {
      try {
        more = cursor.next();
        contentBytes = damage.isEmpty() ? cursor.point().offset() : contentBytes;
      } catch (DamageException e) {
        damage.add(Damage.of(e));
        Mark resume = cursor.marks().first(e.position(), any -> true);
        if (resume == null || damage.size() == Verification.MAX_DAMAGE) {
          return new Verification(contentBytes, damage, false, 0, false);
        }
        cursor.moveTo(resume);
      }
    }
    long end = cursor.point().position();
    long unreadable = countNonZero(input, end);
    boolean framesFollow =
        unreadable > 0
            && (cursor.marks().first(end, any -> true) != null
                || framesFollow(input, key, end, cursor.salt())
                || framesFollow(input, key, end, saltOfBadMark(input, end)));
    return new Verification(contentBytes, damage, cursor.isSealed(), unreadable, framesFollow);
  }

  static long countNonZero(PositionedInput input, long from) throws IOException {
    byte[] block = new byte[Frames.BLOCK_BYTES];
    long count = 0;
    long size = input.size();
    for (long start = from; start < size; start = Frames.blockEnd(start)) {
      int length = Frames.readRestOfBlock(input, start, block);
      for (int i = 0; i < length; i++) {
        count += block[i] == 0 ? 0 : 1;
      }
    }
    return count;
  }

  /** If the bad frame was the first mark of a segment, its salt may have survived. */
  private static byte[] saltOfBadMark(PositionedInput input, long position) throws IOException {
    byte[] salt = new byte[Mark.SALT_BYTES];
    return Arrays.copyOf(salt, input.read(position + Frames.HEAD_BYTES, salt, 0, salt.length));
  }

  /** Looks for an encrypted frame of one segment after {@code end}. */
  private static boolean framesFollow(PositionedInput input, FileKey key, long end, byte[] salt)
      throws IOException {
    byte[] block = new byte[Frames.BLOCK_BYTES];
    byte[] body = new byte[Frames.BLOCK_BYTES];
    long size = input.size();
    for (long start = end + Frames.ALIGNMENT; start < size; start = Frames.blockEnd(start)) {
      int length = Frames.readRestOfBlock(input, start, block);
      int failures = 0;
      for (int at = 0;
          at + Frames.OVERHEAD_BYTES <= length && failures < MAX_FAILURES_PER_BLOCK;
          at += Frames.ALIGNMENT) {
        int head = Frames.headAt(block, at);
        if (Frames.isEncrypted(head)
            && at + Frames.OVERHEAD_BYTES + Frames.bodyLength(head) <= length) {
          if (Frames.open(key.segmentCipher(salt), start + at, block, at, body)) {
            return true;
          }
          failures++;
        }
      }
    }
    return false;
  }
}
