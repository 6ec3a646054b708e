package org.shieldkv.cli.internal.proofs;

import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.records.Range;
import org.shieldkv.proofs.Query;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a proof is about, besides one key. The prover and the checker take the same. */
public final class QueryOptions {
  public static final String KEY =
      "One key. Without it, the range of the options, which may be all.";

  @Mixin private Range range = new Range();
  @Mixin Encoding encoding = new Encoding();

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "As it was then, like 2026-05-03T12:00:00Z. Default: the digest's time.")
  private @Nullable String time;

  Query query(@Nullable String key) {
    if (key != null && range.isGiven()) {
      throw Failure.usage("Give a KEY or a range, not both");
    }
    Query query = key == null ? range.query(encoding) : Query.key(encoding.parse("KEY", key));
    try {
      return time == null
          ? query
          : query.at(OffsetDateTime.parse(time.strip().replace(' ', 'T')).toInstant());
    } catch (DateTimeParseException e) {
      throw Failure.usage("--at takes a time with its zone, like 2026-05-03T12:00:00Z");
    }
  }
}
