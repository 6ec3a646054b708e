package org.shieldkv.ycsb.internal.store;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.ShieldEnv;

/** A failure as one line of output, which a person can read and a parent process can classify. */
public final class FailureLine {
  private static final Pattern LINE =
      Pattern.compile("shield-binding failed \\(([A-Z_]+)\\): (.*)");

  private FailureLine() {}

  public static String toLine(Exception failure) {
    Reason reason = Reason.IO;
    if (failure instanceof ShieldException e) {
      reason = e.reason();
    } else if (failure instanceof RocksDBException e) {
      reason = ShieldEnv.reasonOf(e).orElse(Reason.IO);
    }
    return "shield-binding failed (%s): %s"
        .formatted(reason, Printable.of(String.valueOf(failure.getMessage())));
  }

  /** A broken store fails every operation in the same way, and once is enough to say it. */
  public static Consumer<Exception> firstToStandardError() {
    AtomicBoolean reported = new AtomicBoolean();
    return failure -> {
      if (!reported.getAndSet(true)) {
        System.err.println(toLine(failure));
      }
    };
  }

  public static Optional<ShieldException> fromLine(String line) {
    Matcher parts = LINE.matcher(line);
    return parts.matches()
        ? Optional.of(new ShieldException(Reason.valueOf(parts.group(1)), parts.group(2)))
        : Optional.empty();
  }
}
