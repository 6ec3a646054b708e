package org.shieldkv.cli.internal.records;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "put",
    description = {
      "Stores a value, and syncs it.",
      "Creates the database if its folder is missing or empty."
    },
    footer = {"  shield put db greeting hello", "  shield put db photo < photo.jpg"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class PutCommand extends Subcommand {
  public static final int MAX_INPUT_MEBIBYTES = 64;

  @Mixin private RecordOptions target;

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key;

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "VALUE",
      description = "Default: all of standard input, which other users cannot see.")
  private @Nullable String value;

  @Override
  protected void run() throws IOException, RocksDBException {
    ShieldSettings settings = settings();
    byte[] keyBytes = target.encoding.parse("KEY", key);
    byte[] valueBytes = target.encoding.value(value, console(), MAX_INPUT_MEBIBYTES);
    if (target.isVerifiable()) {
      target.verifiable(settings).write(true, store -> store.put(keyBytes, valueBytes));
      return;
    }
    try (Database database = Database.forWriting(settings, target, true)) {
      database.put(keyBytes, valueBytes);
    }
  }
}
