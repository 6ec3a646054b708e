package org.shieldkv.rocksdb.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * Carries errors to and from the C++, in the form of {@code fs/io_status.cc}. RocksDB may put its
 * own words first.
 */
public final class NativeErrors {
  private static final Pattern TAG =
      Pattern.compile(
          "SHIELD\\[(settings|key|damaged|plaintext|unsupported|closed|conflict|io|unavailable|rollback)] ");

  /** The sentence of {@link RollbackException}, which {@code anchor/site.h} also makes. */
  private static final Pattern ROLLBACK =
      Pattern.compile("(.*): expected (.*), but found ([^;]*); (.*)", Pattern.DOTALL);

  private NativeErrors() {}

  public static Optional<Reason> reasonIn(@Nullable String message) {
    Matcher tag = TAG.matcher(String.valueOf(message));
    return tag.find()
        ? Optional.of(Reason.valueOf(tag.group(1).toUpperCase(Locale.ROOT)))
        : Optional.empty();
  }

  /** For {@code jni/java_object.cc}: throws a status. */
  @SuppressWarnings("DoNotCallSuggester") // Only native code calls it.
  static void raise(byte[] status) {
    throw exceptionOf(new String(status, UTF_8));
  }

  static ShieldException exceptionOf(String message) {
    return rollbackIn(message)
        .map(ShieldException.class::cast)
        .orElseGet(
            () ->
                new ShieldException(
                    reasonIn(message).orElse(Reason.IO), Printable.of(untagged(message))));
  }

  public static Optional<RollbackException> rollbackIn(@Nullable String message) {
    Matcher parts = ROLLBACK.matcher(untagged(String.valueOf(message)));
    return reasonIn(message)
        .filter(reason -> reason == Reason.ROLLBACK && parts.matches())
        .map(
            reason ->
                new RollbackException(
                    Printable.of(parts.group(1)),
                    Printable.of(parts.group(2)),
                    Printable.of(parts.group(3)),
                    Printable.of(parts.group(4))));
  }

  private static String untagged(String message) {
    Matcher tag = TAG.matcher(message);
    return tag.find() ? message.substring(tag.end()) : message;
  }

  /**
   * For {@code jni/java_object.cc}: a letter for missing, fenced, unsupported, retryable or
   * permanent, and then the message.
   */
  static byte[] describe(Throwable failure) {
    char kind = 'p';
    Reason reason = Reason.IO;
    String message = String.valueOf(failure.getMessage());
    // A stream of shield:// wraps SHIELD's own failures.
    if ((failure.getCause() instanceof ShieldException own ? own : failure)
        instanceof ShieldException e) {
      reason = e.reason();
      kind = reason == Reason.UNSUPPORTED ? 'u' : reason == Reason.UNAVAILABLE ? 'r' : 'p';
    } else if (failure instanceof RemoteStorage.FencedException) {
      reason = Reason.CONFLICT;
      kind = 'f';
    } else if (failure instanceof IOException) {
      kind = failure instanceof FileNotFoundException ? 'm' : 'r';
    } else {
      message = Printable.of(failure);
    }
    return (kind + "SHIELD[" + reason.name().toLowerCase(Locale.ROOT) + "] " + message)
        .getBytes(UTF_8);
  }
}
