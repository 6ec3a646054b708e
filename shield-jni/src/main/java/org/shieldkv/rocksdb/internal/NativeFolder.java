package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.shieldkv.internal.anchor.Slot;

/**
 * The handle of {@code jni/native_folder.cc}, for one database or backup folder and one thread.
 * Like {@link NativeJobs}, it has its own share of the engine.
 */
public final class NativeFolder implements AutoCloseable {
  private final long handle;
  private final byte[][] parts;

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

  /** It must be called once. */
  @Override
  public void close() {
    EngineHandles.free(handle);
  }
}
