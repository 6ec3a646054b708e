package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Slot;

/**
 * The handle of {@code jni/native_folder.cc}, for one database or backup folder and one thread.
 * Like {@link NativeJobs}, it has its own share of the engine.
 */
public final class NativeFolder implements Closeable {
  private final long handle;
  private final byte[][] parts;
  private long lock;

  public NativeFolder(long handle, byte[][] parts) {
    this.handle = handle;
    this.parts = parts;
  }

  public Slot slot(String store) {
    return AnchorBridge.slotOf(store, nameOf(handle, parts));
  }

  private static native byte[] nameOf(long handle, byte[][] parts);

  /** Throws if the database as a whole would be refused. */
  public FolderInspection inspect() {
    return FolderInspection.decode(inspect(handle, parts, false));
  }

  private static native byte[] inspect(long handle, byte[][] parts, boolean holdsBackups);

  /** The same for a backup folder. */
  public FolderInspection inspectBackups() {
    return FolderInspection.decode(inspect(handle, parts, true));
  }

  /** See {@code integrity/operations.h}. The caller holds the database's lock. */
  public void pinPlaintext() {
    pinPlaintext(handle, parts);
  }

  private static native void pinPlaintext(long handle, byte[][] parts);

  /** Durably adds a line to the database's own audit trail. */
  public void audit(String line) {
    audit(handle, parts, (line + "\n").getBytes(UTF_8));
  }

  private static native void audit(long handle, byte[][] parts, byte[] line);

  public void accept() {
    accept(handle, parts);
  }

  private static native void accept(long handle, byte[][] parts);

  /**
   * Where the settings put its files, with the main place first.
   *
   * @param checksMarks whether it fails if the database has other places than the settings say
   */
  public List<Path> places(boolean checksMarks) {
    return Stream.of(new String(places(handle, parts, checksMarks), UTF_8).split("\0"))
        .map(Path::of)
        .toList();
  }

  private static native byte[] places(long handle, byte[][] parts, boolean checksMarks);

  /** Keeps writers out until {@link #close}, or fails with {@link Reason#CONFLICT}. */
  public void lock() {
    lock = lock(handle, parts);
  }

  private static native long lock(long handle, byte[][] parts);

  private static native void unlock(long handle, byte[][] parts, long lock);

  /** It must be called once. */
  @Override
  public void close() {
    try {
      if (lock != 0) {
        unlock(handle, parts, lock);
      }
    } finally {
      EngineHandles.free(handle);
    }
  }
}
