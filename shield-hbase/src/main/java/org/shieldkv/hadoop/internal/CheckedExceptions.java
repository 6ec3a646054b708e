package org.shieldkv.hadoop.internal;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.ipc.RemoteException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/** Hadoop's callers expect an {@link IOException}, and many end their thread on anything else. */
public final class CheckedExceptions {
  /** Work that may throw a {@link ShieldException} too. */
  public interface Call<T> {
    T run() throws IOException;
  }

  /** The same, without a result. */
  public interface Action {
    void run() throws IOException;
  }

  private CheckedExceptions() {}

  public static <T> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (ShieldException e) {
      throw failure(e);
    } catch (IOException e) {
      throw looksLikeEof(e) ? failure("The storage failed: " + Printable.of(e.toString()), e) : e;
    }
  }

  /** For work on a file that is known to exist. HBase takes "not found" for nothing left to do. */
  static void runOnExisting(Action action) throws IOException {
    try {
      run(action);
    } catch (FileNotFoundException e) {
      throw failure(e);
    }
  }

  /** The storage chooses its failures, and HBase takes these for the end of a log. */
  static boolean looksLikeEof(IOException e) {
    return e instanceof EOFException
        || (e instanceof RemoteException remote
            && !remote
                .unwrapRemoteException(EOFException.class, FileNotFoundException.class)
                .equals(e));
  }

  public static IOException failure(Exception cause) {
    return failure(String.valueOf(cause.getMessage()), cause);
  }

  /** Every failure that SHIELD itself finds passes here once, and is counted. */
  public static IOException failure(String message, Exception cause) {
    FailureMetrics.record(cause instanceof ShieldException own ? own.reason() : Reason.IO, message);
    // HBase takes a failure for the end of a log if its message has "EOF", as a path may.
    return new IOException(message.replace("EOF", "eof"), cause);
  }

  public static void run(Action action) throws IOException {
    call(
        () -> {
          action.run();
          return action;
        });
  }

  /** Closes what was opened for a step that failed with {@code failure}. */
  static void closeAfter(Exception failure, AutoCloseable opened) {
    try {
      opened.close();
    } catch (Exception e) {
      failure.addSuppressed(e);
    }
  }
}
