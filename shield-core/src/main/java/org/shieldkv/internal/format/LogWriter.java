package org.shieldkv.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.keys.KeySource;

/**
 * Writes the log layout, without buffering. The output stays the caller's to close.
 *
 * <p>A failed write may be tried again: the next one cuts off what it left, and starts a segment
 * with a new key. A failed sync is final, because the kernel may have dropped the pages and a later
 * sync would vouch for bytes that are gone.
 */
public final class LogWriter implements AutoCloseable {
  /** What fits in a block after its mark. */
  public static final int MAX_METADATA_BYTES =
      Frames.BLOCK_BYTES - Mark.FRAME_BYTES - Frames.OVERHEAD_BYTES;

  private static final byte[] NONE = {};

  @FunctionalInterface
  private interface Write {
    void run() throws IOException;
  }

  private final AppendOutput output;
  private final FileKey key;
  private final IntFunction<byte[]> salts;
  private final byte[] frame = new byte[Frames.BLOCK_BYTES];
  private LogPoint end;
  private long synced;

  /** The synced length in this segment's last mark, or -1 before its first. */
  private long marked = -1;

  /** Empty until this writer first writes. */
  private byte[] salt = NONE;

  /** Whether the file may hold bytes beyond {@link #end}. */
  private boolean torn;

  private boolean syncFailed;

  private LogWriter(AppendOutput output, FileKey key, IntFunction<byte[]> salts) {
    this.output = output;
    this.key = key;
    this.salts = salts;
    this.end = LogPoint.start(key.header());
  }

  /** Writes a header to an empty {@code output}. */
  public static LogWriter create(AppendOutput output, NewFile file, KeySource keys)
      throws IOException {
    return create(output, file, keys, Entropy::bytes);
  }

  static LogWriter create(
      AppendOutput output, NewFile file, KeySource keys, IntFunction<byte[]> salts)
      throws IOException {
    return new LogWriter(output, FileKey.create(output, file, Layout.LOG, keys, salts), salts);
  }

  /**
   * Continues a log, of which {@code input} and {@code output} are two views, from where a reader
   * would end. No byte changes before the first append.
   */
  public static LogWriter reopen(
      PositionedInput input, AppendOutput output, FileName name, String store, KeySource keys)
      throws IOException {
    return reopen(input, output, name, store, keys, Entropy::bytes);
  }

  static LogWriter reopen(
      PositionedInput input,
      AppendOutput output,
      FileName name,
      String store,
      KeySource keys,
      IntFunction<byte[]> salts)
      throws IOException {
    FileHeader header =
        Classification.readHeader(input, name)
            .orElseThrow(
                () ->
                    new ShieldException(
                        Reason.CONFLICT, name + " never got its header; create it again"));
    if (header.layout() != Layout.LOG) {
      throw new ShieldException(Reason.CONFLICT, name + " is a write-once file, and cannot grow");
    }
    LogWriter writer = new LogWriter(output, FileKey.unlock(name, header, store, keys), salts);
    try {
      // A seal is no shortcut here: without a sync before it, it may follow a hole.
      LogCursor cursor = new LogCursor(input, writer.key);
      cursor.moveToEnd(cursor.marks().last());
      writer.end = cursor.point();
      writer.synced = cursor.synced();
      writer.torn = input.size() > writer.end.position();
      return writer;
    } catch (IOException | RuntimeException e) {
      writer.close();
      throw e;
    }
  }

  public Token token() {
    return key.token();
  }

  /** The logical length. */
  public long length() {
    return end.offset();
  }

  public void append(byte[] bytes, int from, int length) throws IOException {
    Objects.checkFromIndexSize(from, length, bytes.length);
    requireUsable();
    if (length == 0) {
      return;
    }
    attempt(
        () -> {
          for (int done = 0; done < length; ) {
            int count = Math.min(length - done, roomAfterMarks());
            writeFrame(Frames.DATA, bytes, from + done, count);
            done += count;
          }
        });
  }

  /** Appends up to {@link #MAX_METADATA_BYTES} that readers skip. The first byte is their kind. */
  public void appendMetadata(byte[] body) throws IOException {
    if (body.length > MAX_METADATA_BYTES) {
      throw new IllegalArgumentException(
          "Metadata has at most " + MAX_METADATA_BYTES + " bytes, not " + body.length);
    }
    attempt(
        () -> {
          for (int room = roomAfterMarks(); room < body.length; room = roomAfterMarks()) {
            writeFrame(Frames.METADATA, new byte[room], 0, room);
          }
          writeFrame(Frames.METADATA, body, 0, body.length);
        });
  }

  /** Makes the log durable. The next frame's mark says so, which suits a write-ahead log. */
  public void sync() throws IOException {
    requireUsable();
    syncFailed = true;
    output.sync();
    syncFailed = false;
    synced = end.position();
  }

  /** Syncs, and says so at once in a mark, as logs other than write-ahead logs must. */
  public void syncAndMark() throws IOException {
    sync();
    if (hasWritten()) {
      attempt(() -> writeMark(Frames.MARK));
    }
  }

  /** Syncs, seals and closes, so that the seal vouches for the whole log. */
  public void finish() throws IOException {
    sync();
    sealWithoutSync();
  }

  /** Seals and closes a log that is about to be deleted. */
  public void sealWithoutSync() throws IOException {
    requireUsable();
    if (hasWritten()) {
      attempt(() -> writeMark(Frames.SEAL));
    }
    close();
  }

  /** Wipes the keys, and writes nothing. */
  @Override
  public void close() {
    key.close();
  }

  private boolean hasWritten() {
    return salt.length > 0;
  }

  private void requireUsable() throws IOException {
    key.requireOpen();
    if (syncFailed) {
      throw new IOException(
          "An earlier sync of " + key.name() + " failed; it takes no more writes");
    }
  }

  /** Every frame is written in here, so that no position is written twice under one salt. */
  private void attempt(Write write) throws IOException {
    requireUsable();
    if (torn) {
      output.truncate(end.position());
      sync();
    }
    if (torn || !hasWritten()) {
      salt = salts.apply(Mark.SALT_BYTES);
      marked = -1;
    }
    LogPoint before = end;
    torn = true;
    try {
      write.run();
      torn = false;
    } finally {
      if (torn) {
        end = before;
      }
    }
  }

  /** Writes the marks that are due, and returns how long a body the block then has room for. */
  private int roomAfterMarks() throws IOException {
    if (marked < synced) {
      writeMark(Frames.MARK);
    }
    if (end.startsBlock()) {
      writeMark(Frames.MARK);
    }
    return Frames.room(end.position()) - Frames.OVERHEAD_BYTES;
  }

  private void writeMark(int type) throws IOException {
    writeFrame(type, Mark.body(salt, end, synced), 0, Mark.BODY_BYTES);
    marked = synced;
  }

  private void writeFrame(int type, byte[] body, int from, int length) throws IOException {
    int head = Frames.head(type, length);
    byte[] nonce = Frames.nonce(end.position(), head);
    Aead cipher = key.segmentCipher(salt);
    ByteBuffer out = ByteBuffer.wrap(frame).order(LITTLE_ENDIAN).putInt(head);
    if (Frames.isEncrypted(head)) {
      cipher.seal(nonce, NONE, body, from, length, frame, Frames.HEAD_BYTES);
    } else {
      out.put(body);
      cipher.seal(nonce, body, NONE, 0, 0, frame, Frames.HEAD_BYTES + length);
    }
    int padded = Frames.paddedBytes(end.position(), length);
    Arrays.fill(frame, Frames.OVERHEAD_BYTES + length, padded, (byte) 0);
    output.append(frame, 0, padded);
    end = end.after(frame, 0);
  }
}
