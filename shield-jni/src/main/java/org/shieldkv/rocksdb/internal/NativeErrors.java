package org.shieldkv.rocksdb.internal;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException.Reason;

/** Reads the errors that {@code fs/io_status.cc} writes. RocksDB may put its own words first. */
public final class NativeErrors {
  private static final Pattern TAG =
      Pattern.compile("SHIELD\\[(key|damaged|plaintext|unsupported|closed|io|unavailable)] ");

  private NativeErrors() {}

  public static Optional<Reason> reasonIn(@Nullable String message) {
    Matcher tag = TAG.matcher(String.valueOf(message));
    return tag.find()
        ? Optional.of(Reason.valueOf(tag.group(1).toUpperCase(Locale.ROOT)))
        : Optional.empty();
  }
}
