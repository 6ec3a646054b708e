package org.shieldkv.rocksdb.internal.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage.FencedException;
import org.shieldkv.rocksdb.internal.storage.Uninterrupted;

/** Makes calls into Hadoop behave as RocksDB expects of a file system. */
final class HadoopCalls {
  interface Operation<T> extends Uninterrupted.Task<T, IOException> {}

  interface Action {
    void run() throws IOException;
  }

  private HadoopCalls() {}

  static Operation<Boolean> asOperation(Action action) {
    return () -> {
      action.run();
      return true;
    };
  }

  /** An interrupt would break a Hadoop stream for good, so none reaches {@code operation}. */
  static <T> T uninterrupted(Object subject, Operation<T> operation) throws IOException {
    return namingFailures(subject, () -> Uninterrupted.run(operation));
  }

  /** Puts a failure in one line that names {@code subject}. */
  static <T> T namingFailures(Object subject, Operation<T> operation) throws IOException {
    try {
      return operation.run();
    } catch (FencedException e) {
      throw e;
    } catch (IOException e) {
      IOException cause = e instanceof RemoteException remote ? remote.unwrapRemoteException() : e;
      String message = Printable.of(subject) + ": " + IoErrors.firstLine(cause);
      if (cause instanceof FileNotFoundException) {
        throw new FileNotFoundException(Printable.of(subject));
      }
      if (cause instanceof AccessControlException || cause instanceof ParentNotDirectoryException) {
        throw new ShieldException(Reason.IO, message, e);
      }
      throw new IOException(message, e);
    }
  }

  static void pause(Duration time) throws InterruptedIOException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait was interrupted");
    }
  }
}
