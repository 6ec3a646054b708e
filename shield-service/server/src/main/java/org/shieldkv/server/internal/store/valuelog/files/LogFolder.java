package org.shieldkv.server.internal.store.valuelog.files;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * The files of one store, which this process alone may change until it closes them. Whatever is
 * missing is a {@link FileNotFoundException}. Thread-safe.
 */
public interface LogFolder extends Closeable {
  List<String> list() throws IOException;

  /** The reader also finds what is flushed later. */
  RemoteStorage.Reader open(String name) throws IOException;

  /** Replaces any file of that name. The name is durable when this returns. */
  RemoteStorage.Writer create(String name) throws IOException;

  /** A missing file is no error. */
  void delete(String name) throws IOException;

  /** The files that are not yet where they will stay. */
  default List<String> unsettled() throws IOException {
    return List.of();
  }

  /** Moves one of {@link #unsettled}, which must be whole and synced. */
  default void settle(String name) throws IOException {}

  static ShieldException failure(IOException e) {
    return new ShieldException(
        e instanceof RemoteStorage.FencedException ? Reason.ROLLBACK : Reason.IO,
        "The storage of the value logs failed: " + IoErrors.describe(e),
        e);
  }
}
