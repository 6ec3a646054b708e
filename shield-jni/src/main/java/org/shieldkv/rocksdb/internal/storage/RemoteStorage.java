package org.shieldkv.rocksdb.internal.storage;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What {@code jni/remote_file_system.cc} calls, from any thread. Paths are URIs in UTF-8, without
 * escapes. Whatever is missing is a {@link FileNotFoundException}, and a change to a folder is
 * durable when it returns.
 *
 * <p>Buffers are native memory that is gone when the call returns.
 */
public interface RemoteStorage extends AutoCloseable {
  /** Thread-safe. */
  interface Reader extends Closeable {
    /** Returns how many bytes it read, which is fewer than asked only at the end. */
    long read(long position, ByteBuffer buffer) throws IOException;

    long length() throws IOException;
  }

  /** For one thread, except that another may sync. */
  interface Writer extends Closeable {
    void append(ByteBuffer bytes) throws IOException;

    /** Makes what was appended visible to readers, and safe from the end of this process. */
    void flush() throws IOException;

    /** Makes it durable. */
    void sync() throws IOException;
  }

  /** Thread-safe. */
  interface Lock extends Closeable {
    /**
     * For how long from now nobody can take it over. It waits for the storage if it is overdue, and
     * throws a {@link FencedException} if it is lost.
     */
    long millisHeld() throws IOException;
  }

  /** Thrown to a writer whose lock another has taken over. */
  final class FencedException extends IOException {
    private static final long serialVersionUID = 1L;

    public FencedException(String message) {
      super(message);
    }
  }

  /** Gives a location of the settings the default authority, if it has none. */
  String qualify(String location);

  /**
   * The reader stays with the file if that is renamed.
   *
   * @param grows whether a writer may still be appending to it
   */
  Reader open(byte[] path, boolean grows) throws IOException;

  /** Replaces any file of that name. The folder must exist. */
  Writer create(byte[] path) throws IOException;

  /** 1 or 0. */
  long isFolder(byte[] path) throws IOException;

  /** Each name is followed by a slash. */
  byte[] list(byte[] folder) throws IOException;

  long length(byte[] path, boolean grows) throws IOException;

  long modifiedEpochSecond(byte[] path) throws IOException;

  void delete(byte[] path) throws IOException;

  /** Replaces a file, or an empty folder, at {@code to}. */
  void rename(byte[] from, byte[] to) throws IOException;

  /** Makes a file durable, be it closed or open in this process. */
  void sync(byte[] path) throws IOException;

  /** Creates its parents too. */
  void createFolder(byte[] folder, boolean ifMissing) throws IOException;

  /** It must be empty. */
  void deleteFolder(byte[] folder) throws IOException;

  /**
   * Makes this the one writer of the files in {@code folder}, and fences the one before it.
   *
   * @param leader empty, or a locked folder of the same database. Once that lock is lost, this one
   *     is left to be taken too, or neither writer could go on.
   */
  Lock lock(byte[] folder, byte[] leader) throws IOException;

  /** Open files and locks go on. */
  @Override
  void close();
}
