package org.shieldkv.cli.internal.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.cli.internal.maintenance.StatusView;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.ycsb.internal.client.YcsbException;
import org.shieldkv.ycsb.internal.client.YcsbRun;
import org.shieldkv.ycsb.internal.process.ScratchFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = {
      "Shows SHIELD at work on a YCSB database, and checks what it shows.",
      "It needs no settings, and works in a temporary folder."
    },
    footer = {"  shield demo", "  shield demo --keep"})
public final class DemoCommand extends Subcommand {
  private static final int MAX_RECORDS = 1_000_000;

  @Option(names = "--keep", description = "Keeps the keyring, its passphrase and the databases.")
  private boolean keep;

  @Option(names = "--records", paramLabel = "N", description = "Records of 1 KB. Default: 50000.")
  private int records = 50_000;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to make its folder. Default: the temporary folder.")
  private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

  private int steps;

  @Override
  protected void run() throws IOException, RocksDBException, YcsbException {
    if (records < 100 || records > MAX_RECORDS) {
      throw Failure.usage("--records must be from 100 to " + MAX_RECORDS);
    }
    try (ScratchFolder scratch =
        new ScratchFolder(FolderOptions.requireNamed(parent), "shield-demo-")) {
      if (keep) {
        scratch.keep();
      }
      Path config = makeKeyring(scratch);
      DemoDatabase secret = new DemoDatabase(config.resolveSibling("db"), config, true, records);
      DemoDatabase twin = new DemoDatabase(config.resolveSibling("plain"), config, false, records);
      compareSpeed(secret, twin);
      inspect(secret, twin);
      say("");
      say(
          keep
              ? "All checks passed. Try: shield scan %s --config %s --limit 1"
                  .formatted(Printable.of(secret.folder()), Printable.of(config))
              : "All checks passed. The folder is removed; --keep would leave it.");
    }
  }

  /** Returns the settings file. */
  private Path makeKeyring(ScratchFolder scratch) throws IOException {
    step("Make a keyring, under a random passphrase");
    scratch.newSecret("passphrase");
    Path config =
        Files.writeString(
            scratch.path().resolve("shield.properties"),
            "shield.keyring=keyring\nshield.passphrase.file=passphrase\n");
    try (Keyring keyring = Keyring.create(ShieldSettings.load(config))) {
      say("Keyring " + keyring.id() + " is in " + Printable.of(scratch.path()));
    }
    return config;
  }

  private void compareSpeed(DemoDatabase secret, DemoDatabase twin) throws YcsbException {
    step("Load and run YCSB A, encrypted and unencrypted");
    List<String> headings = List.of("PHASE", "OPERATIONS", "ENCRYPTED OPS/S", "UNENCRYPTED OPS/S");
    Table table = new Table(headings, Set.copyOf(headings.subList(1, headings.size())));
    for (YcsbRun.Phase phase : YcsbRun.Phase.values()) {
      YcsbRun.Result encrypted = secret.ycsb(phase);
      YcsbRun.Result plain = twin.ycsb(phase);
      table.add(
          phase,
          number(encrypted.operations()),
          number(Math.round(encrypted.operationsPerSecond())),
          number(Math.round(plain.operationsPerSecond())));
    }
    table.print(console());
    say("This is one short run, with the JVM's warm-up in it. 'shield bench' measures properly.");
  }

  private void inspect(DemoDatabase secret, DemoDatabase twin)
      throws IOException, RocksDBException {
    step("Reopen the encrypted database");
    try (ShieldEnv shield = ShieldEnv.open(secret.config());
        Options encrypted = shield.applyTo(stillOptions());
        Options plain = stillOptions()) {
      DemoDatabase.Contents contents = secret.read(encrypted);
      check(contents.records() == records, "all " + number(records) + " records read back");
      showKeys(secret.folder());
      step("Search the bytes of every file for plaintext");
      compareHits(secret.search(needles(contents)), twin.search(needles(twin.read(plain))));
      tamper(secret, encrypted, contents.largestTable());
    }
  }

  /** Tables stay as they are, so that one can be damaged, and no cache answers in their place. */
  private static Options stillOptions() {
    return new Options()
        .setDisableAutoCompactions(true)
        .setTableFormatConfig(new BlockBasedTableConfig().setNoBlockCache(true))
        .setCompressionType(CompressionType.NO_COMPRESSION);
  }

  private void showKeys(Path database) throws IOException {
    step("List the files and their keys, as 'shield status' does");
    FileSet.Inventory inventory;
    try (NamedFiles named = new NamedFiles(ShieldSettings.builder().build(), false)) {
      inventory =
          named.open(List.of(database.toString()), new FolderOptions()).sets().get(0).list();
    }
    new StatusView(database.toString(), inventory).print(console());
    List<FileInfo> files = inventory.files().stream().filter(file -> file.bytes() > 0).toList();
    long keys = files.stream().flatMap(file -> file.key().stream()).distinct().count();
    check(keys == files.size(), "each of " + files.size() + " files has a key of its own");
  }

  private static List<String> needles(DemoDatabase.Contents contents) {
    return List.of("usertable/user", "field0", contents.valueSample());
  }

  private void compareHits(long[] encrypted, long[] plain) {
    List<String> names = List.of("Keys: usertable/user", "Fields: field0", "Part of one value");
    Table table =
        new Table(List.of("TEXT", "ENCRYPTED", "UNENCRYPTED"), Set.of("ENCRYPTED", "UNENCRYPTED"));
    for (int i = 0; i < names.size(); i++) {
      table.add(names.get(i), number(encrypted[i]), number(plain[i]));
    }
    table.print(console());
    check(Arrays.stream(plain).allMatch(hits -> hits > 0), "the search finds it when it is there");
    check(Arrays.stream(encrypted).sum() == 0, "the encrypted files show no plaintext");
  }

  private void tamper(DemoDatabase secret, Options options, Path table)
      throws IOException, RocksDBException {
    long offset = Files.size(table) / 2;
    step(
        "Flip a bit of byte " + number(offset) + " of " + table.getFileName() + ", and read again");
    DemoDatabase.flip(table, offset);
    Optional<Reason> reason = Optional.empty();
    try {
      secret.read(options);
    } catch (RocksDBException e) {
      say(Printable.of(String.valueOf(e.getMessage())));
      reason = ShieldEnv.reasonOf(e);
    }
    check(reason.equals(Optional.of(Reason.DAMAGED)), "authentication catches the flipped byte");
    DemoDatabase.flip(table, offset);
    check(secret.read(options).records() == records, "with the byte put back, every record reads");
  }

  private void step(String title) {
    say((steps == 0 ? "" : "\n") + ++steps + ". " + title);
  }

  private void check(boolean holds, String claim) {
    if (!holds) {
      throw new Failure(Exit.FAILED, "The demo failed to show that " + claim);
    }
    say("ok: " + claim);
  }

  private void say(String line) {
    console().printNow(line);
  }

  private static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }
}
