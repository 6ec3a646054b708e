package org.shieldkv.cli;

import java.io.IOException;
import org.rocksdb.RocksDBException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = {
      "Prints a value.",
      "A pipe or a file gets exactly its bytes; a terminal gets them escaped."
    },
    footer = {"  shield get db greeting", "  shield get db photo > photo.jpg"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GetCommand extends Subcommand {
  @Mixin private RecordOptions target;

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key;

  @Override
  Exit run() throws IOException, RocksDBException {
    byte[] keyBytes = target.encoding.parse("KEY", key);
    try (Database database = Database.forReading(settings(), target)) {
      byte[] value = database.get(keyBytes);
      if (value == null) {
        throw new Failure(Exit.NOT_FOUND, "No such key");
      }
      target.encoding.printValue(value, console());
    }
    return Exit.OK;
  }
}
