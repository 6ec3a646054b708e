package org.shieldkv.cli.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Escapes;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.records.PutCommand;
import org.shieldkv.cli.internal.records.Range;
import org.shieldkv.client.Batch;
import org.shieldkv.client.GuardedRecord;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.store.SeenFile;
import org.shieldkv.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "store",
    description = "Sets up a guarded store, and reads and writes its records.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      StoreSetup.class,
      StoreCommand.Put.class,
      StoreCommand.Get.class,
      StoreCommand.Delete.class,
      StoreCommand.Scan.class,
      StoreCommand.RunBatch.class,
      StoreCommand.Forget.class,
      StoreProofCommands.WriteDigest.class,
      StoreProofCommands.Prove.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class StoreCommand {
  /** A change of one record, which may depend on its value. */
  abstract static class Change extends StoreSubcommand {
    @Parameters(index = "0", paramLabel = "KEY", description = "The key.")
    private String key;

    @Option(
        names = "--if-value",
        paramLabel = "VALUE",
        description = "Only if it has this value now.")
    private @Nullable String expected;

    @Mixin Encoding encoding;

    abstract void add(Batch batch, byte[] keyBytes) throws IOException;

    @Override
    final void use(GuardedStore store) throws IOException {
      byte[] keyBytes = encoding.parse("KEY", key);
      Batch batch =
          expected == null
              ? new Batch()
              : new Batch().expect(keyBytes, encoding.parse("--if-value", expected));
      add(batch, keyBytes);
      write(store, batch);
    }
  }

  @Command(
      name = "put",
      description = "Stores a value under a label, and syncs it.",
      footer = {
        "  shield store put salary/alice 5200 --label payroll",
        "  shield store put lock mine --label jobs --if-absent"
      })
  static final class Put extends Change {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "VALUE",
        description = "Default: all of standard input, which other users cannot see.")
    private @Nullable String value;

    @Option(
        names = {"-l", "--label"},
        required = true,
        paramLabel = "LABEL",
        description = "An existing label.")
    private String label;

    @Option(names = "--if-absent", description = "Only if there is no such record.")
    private boolean ifAbsent;

    @Override
    void add(Batch batch, byte[] keyBytes) throws IOException {
      if (ifAbsent) {
        batch.expect(keyBytes, null);
      }
      batch.put(keyBytes, encoding.value(value, console(), PutCommand.MAX_INPUT_MEBIBYTES), label);
    }
  }

  @Command(
      name = "delete",
      description = "Deletes a record, and syncs that.",
      footer = "  shield store delete lock --if-value mine")
  static final class Delete extends Change {
    @Override
    void add(Batch batch, byte[] keyBytes) {
      batch.delete(keyBytes);
    }
  }

  @Command(
      name = "get",
      description = {
        "Prints a value.",
        "A pipe or a file gets exactly its bytes; a terminal gets them escaped."
      },
      footer = "  shield store get salary/alice")
  static final class Get extends StoreSubcommand {
    @Parameters(paramLabel = "KEY", description = "The key.")
    private String key;

    @Mixin private Encoding encoding;

    @Override
    void use(GuardedStore store) {
      GuardedRecord record =
          store.get(encoding.parse("KEY", key)).orElseThrow(() -> Failure.notFound("No such key"));
      encoding.printValue(record.value(), console());
    }
  }

  @Command(
      name = "scan",
      description = {
        "Prints the records that you may read, in order.",
        "Each is a line: key, tab, value, tab, label, with \\\\, \\t, \\n and \\xNN as escapes."
      },
      footer = "  shield store scan --prefix salary/ --limit 10")
  static final class Scan extends StoreSubcommand {
    @Mixin private Range range;
    @Mixin private Encoding encoding;

    @Override
    void use(GuardedStore store) {
      store
          .scan(range.start(encoding), range.end(encoding), range.limit())
          .forEachOrdered(this::print);
    }

    private void print(GuardedRecord record) {
      String label = Escapes.field(record.label().getBytes(UTF_8));
      println("%s\t%s\t%s", encoding.show(record.key()), encoding.show(record.value()), label);
    }
  }

  @Command(
      name = "batch",
      description = {
        "Makes the changes on standard input as one, or none of them.",
        "A line is 'put KEY VALUE LABEL', 'delete KEY', 'expect KEY VALUE' or 'absent KEY'. Tabs separate the"
            + " fields, which are escaped as scan prints them."
      },
      footer =
          "  printf 'expect\\tdraft\\tv1\\ndelete\\tdraft\\nput\\tfinal\\tv1\\tdocs\\n' | shield store batch")
  static final class RunBatch extends StoreSubcommand {
    @Mixin private Encoding encoding;

    @Override
    void use(GuardedStore store) throws IOException {
      char[] text = Text.decode(console().readAll(PutCommand.MAX_INPUT_MEBIBYTES << 20));
      if (text == null) {
        throw Failure.usage("Standard input " + Text.NOT_TEXT + "; write other bytes as \\xNN");
      }
      Batch batch = new Batch();
      int number = 0;
      for (String line : new String(text).lines().toList()) {
        number++;
        if (!line.isBlank()) {
          add(batch, line.split("\t", -1), "Line " + number);
        }
      }
      write(store, batch);
    }

    private void add(Batch batch, String[] fields, String where) {
      IntFunction<byte[]> field = index -> encoding.parseField(where, fields[index]);
      switch (fields[0].strip().toLowerCase(Locale.ROOT) + " " + (fields.length - 1)) {
        case "put 3" ->
            batch.put(
                field.apply(1), field.apply(2), new String(Escapes.parse(where, fields[3]), UTF_8));
        case "delete 1" -> batch.delete(field.apply(1));
        case "expect 2" -> batch.expect(field.apply(1), field.apply(2));
        case "absent 1" -> batch.expect(field.apply(1), null);
        default ->
            throw Failure.usage(
                where
                    + " is not put KEY VALUE LABEL, delete KEY, expect KEY VALUE or absent KEY, with tabs between the fields");
      }
    }
  }

  @Command(
      name = "forget",
      description = {
        "Forgets which version of the guarded store this user has seen.",
        "Run it only when you know that the server was restored or replaced on purpose."
      },
      footer = "  shield store forget")
  static final class Forget extends Subcommand {
    @Override
    protected void run() {
      SeenFile.forget(settings());
    }
  }

  private static void write(GuardedStore store, Batch batch) {
    if (!store.write(batch)) {
      throw new Failure(Exit.UNEXPECTED, "A record is not as expected, so nothing was changed");
    }
  }
}
