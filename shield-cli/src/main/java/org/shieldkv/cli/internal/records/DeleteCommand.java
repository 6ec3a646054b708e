package org.shieldkv.cli.internal.records;

import java.io.IOException;
import org.rocksdb.RocksDBException;
import org.shieldkv.cli.internal.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description = {"Deletes a key, and syncs that.", "A key that is absent is no error."},
    footer = {"  shield delete db greeting", "  shield delete db --hex 00ff"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DeleteCommand extends Subcommand {
  @Mixin private RecordOptions target;

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key;

  @Override
  protected void run() throws IOException, RocksDBException {
    byte[] keyBytes = target.encoding.parse("KEY", key);
    if (target.isVerifiable()) {
      target.verifiable(settings()).write(false, store -> store.delete(keyBytes));
      return;
    }
    try (Database database = Database.forWriting(settings(), target, false)) {
      database.delete(keyBytes);
    }
  }
}
