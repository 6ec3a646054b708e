package org.shieldkv.cli.internal.records;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.proofs.Query;
import picocli.CommandLine.Option;

/** Which records a scan prints. */
public final class Range {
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

  /** With the prefix taken in, where keys are in the order of their bytes. */
  public byte[] start(Encoding encoding) {
    byte[] start = from(encoding);
    return start == null || Arrays.compareUnsigned(start, prefix(encoding)) < 0
        ? prefix(encoding)
        : start;
  }

  public byte @Nullable [] end(Encoding encoding) {
    byte[] end = to(encoding);
    byte[] afterPrefix = Query.prefix(prefix(encoding)).to().orElse(null);
    return end == null || (afterPrefix != null && Arrays.compareUnsigned(afterPrefix, end) < 0)
        ? afterPrefix
        : end;
  }

  public Query query(Encoding encoding) {
    return Query.range(start(encoding), end(encoding))
        .limit((int) Math.min(limit(), Integer.MAX_VALUE));
  }

  public boolean isGiven() {
    return from != null || to != null || !prefix.isEmpty() || limit != Long.MAX_VALUE;
  }

  public long limit() {
    if (limit < 0) {
      throw Failure.usage("--limit must not be negative");
    }
    return limit;
  }
}
