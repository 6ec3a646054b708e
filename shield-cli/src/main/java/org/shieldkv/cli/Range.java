package org.shieldkv.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which records a scan prints. */
final class Range {
  @Option(names = "--from", paramLabel = "KEY", description = "Starts at this key.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "KEY", description = "Stops before this key.")
  private @Nullable String to;

  @Option(names = "--prefix", paramLabel = "KEY", description = "Only keys that start with this.")
  private String prefix = "";

  @Option(names = "--limit", paramLabel = "N", description = "At most this many records.")
  private long limit = Long.MAX_VALUE;

  byte @Nullable [] from(Encoding encoding) {
    return from == null ? null : encoding.parse("--from", from);
  }

  byte @Nullable [] to(Encoding encoding) {
    return to == null ? null : encoding.parse("--to", to);
  }

  byte[] prefix(Encoding encoding) {
    return encoding.parse("--prefix", prefix);
  }

  long limit() {
    if (limit < 0) {
      throw new Failure(Exit.USAGE, "--limit must not be negative");
    }
    return limit;
  }
}
