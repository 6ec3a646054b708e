package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.Stream;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.ShieldEnv;

/** Makes a keyring, writes a record to an encrypted database, and reads it back. */
public final class Quickstart {
  private static final String KEY = "patient/1042";
  private static final String VALUE = "allergic to penicillin";

  private Quickstart() {}

  /** Takes an empty folder to work in. */
  public static void main(String[] args) throws IOException, RocksDBException {
    Path folder = Path.of(args[0]);
    Path database = folder.resolve("db");

    // A service would name a mounted secret instead:
    // passphraseFile(Path.of("/run/secrets/shield")).
    ShieldSettings settings =
        ShieldSettings.builder()
            .keyring(folder.resolve("keyring"))
            .passphrase(UUID.randomUUID().toString().toCharArray())
            .build();
    // Once, like "shield keys init". Without the keyring or its passphrase, the data is lost.
    Keyring.create(settings).close();

    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = shield.applyTo(new Options().setCreateIfMissing(true))) {
      // From here on, this is stock RocksJava.
      try (RocksDB db = RocksDB.open(options, database.toString())) {
        db.put(KEY.getBytes(UTF_8), VALUE.getBytes(UTF_8));
      }
      try (RocksDB db = RocksDB.open(options, database.toString())) {
        byte[] found = db.get(KEY.getBytes(UTF_8));
        check(Arrays.equals(found, VALUE.getBytes(UTF_8)), "The record survives reopening");
      }
    }

    check(!shows(database, KEY) && !shows(database, VALUE), "No file shows its key or its value");
    check(
        isRefused(settings.toBuilder().passphrase("a wrong guess".toCharArray()).build()),
        "A wrong passphrase is refused");
  }

  private static boolean shows(Path database, String text) throws IOException {
    try (Stream<Path> files = Files.list(database)) {
      for (Path file : files.toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isRefused(ShieldSettings settings) {
    try {
      ShieldEnv.open(settings).close();
      return false;
    } catch (ShieldException e) {
      return e.reason() == ShieldException.Reason.KEY;
    }
  }

  private static void check(boolean holds, String claim) {
    if (!holds) {
      throw new IllegalStateException("Not so: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
