package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.util.Optional;
import org.rocksdb.RocksDBException;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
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
public final class GetCommand extends Subcommand {
  @Mixin private RecordOptions target;

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key;

  @Override
  protected void run() throws IOException, RocksDBException {
    byte[] value =
        read(target.encoding.parse("KEY", key)).orElseThrow(() -> Failure.notFound("No such key"));
    target.encoding.printValue(value, console());
  }

  private Optional<byte[]> read(byte[] keyBytes) throws IOException, RocksDBException {
    if (target.isVerifiable()) {
      return target.verifiable(settings()).read(store -> store.get(keyBytes));
    }
    try (Database database = Database.forReading(settings(), target)) {
      return Optional.ofNullable(database.get(keyBytes));
    }
  }
}
