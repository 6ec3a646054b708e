package org.shieldkv.cli;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = {
      "Prints records in the database's order.",
      "Each is a line: key, tab, value, with \\\\, \\t, \\n and \\xNN as escapes."
    },
    footer = {"  shield scan db --prefix user: --limit 10", "  shield scan db --from a --to n"})
final class ScanCommand extends Subcommand {
  @Mixin private RecordOptions target = new RecordOptions();

  @Option(names = "--from", paramLabel = "KEY", description = "Starts at this key.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "KEY", description = "Stops before this key.")
  private @Nullable String to;

  @Option(names = "--prefix", paramLabel = "KEY", description = "Only keys that start with this.")
  private String prefix = "";

  @Option(names = "--limit", paramLabel = "N", description = "At most this many records.")
  private long limit = Long.MAX_VALUE;

  @Override
  Exit run() throws IOException, RocksDBException {
    if (limit < 0) {
      throw new Failure(Exit.USAGE, "--limit must not be negative");
    }
    byte[] start = from == null ? null : target.parse("--from", from);
    byte[] end = to == null ? null : target.parse("--to", to);
    byte[] wanted = target.parse("--prefix", prefix);
    try (Database database = Database.forReading(settings(), target)) {
      if (database.isBytewise() && (start == null || Arrays.compareUnsigned(start, wanted) < 0)) {
        start = wanted;
      }
      RocksIterator records = database.iterator(end);
      if (start == null) {
        records.seekToFirst();
      } else {
        records.seek(start);
      }
      print(database, records, wanted);
      records.status();
    }
    return Exit.OK;
  }

  private void print(Database database, RocksIterator records, byte[] wanted) {
    for (long printed = 0; printed < limit && records.isValid(); ) {
      byte[] key = records.key();
      if (Arrays.equals(key, 0, Math.min(key.length, wanted.length), wanted, 0, wanted.length)) {
        byte[] value = database.withoutTimestamp(records.value());
        console().println(target.show(key) + "\t" + target.show(value));
        printed++;
      } else if (database.isBytewise() || printed > 0) {
        return;
      }
      if (printed < limit) {
        records.next();
      }
    }
  }
}
