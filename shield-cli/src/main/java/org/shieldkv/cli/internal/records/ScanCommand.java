package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.util.Arrays;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.proofs.Query;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "scan",
    description = {
      "Prints records in the database's order.",
      "Each is a line: key, tab, value, with \\\\, \\t, \\n and \\xNN as escapes."
    },
    footer = {"  shield scan db --prefix user: --limit 10", "  shield scan db --from a --to n"})
public final class ScanCommand extends Subcommand {
  @Mixin private RecordOptions target = new RecordOptions();

  @Mixin private Range range = new Range();

  @Override
  protected void run() throws IOException, RocksDBException {
    if (target.isVerifiable()) {
      Query query = range.query(target.encoding);
      VerifiableStores stores = target.verifiable(settings());
      stores.read(
          store -> {
            store.scan(query, this::print);
            return true;
          });
      return;
    }
    long limit = range.limit();
    byte[] start = range.from(target.encoding);
    byte[] end = range.to(target.encoding);
    byte[] wanted = range.prefix(target.encoding);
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
      print(database, records, wanted, limit);
      records.status();
    }
  }

  private void print(byte[] key, byte[] value) {
    println(target.encoding.show(key) + "\t" + target.encoding.show(value));
  }

  private void print(Database database, RocksIterator records, byte[] wanted, long limit) {
    for (long printed = 0; printed < limit && records.isValid(); ) {
      byte[] key = records.key();
      if (Arrays.equals(key, 0, Math.min(key.length, wanted.length), wanted, 0, wanted.length)) {
        print(key, database.withoutTimestamp(records.value()));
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
