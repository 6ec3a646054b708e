package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.rocksdb.Options;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.VerifiableReplica;
import org.shieldkv.rocksdb.VerifiableStore;
import org.shieldkv.rocksdb.internal.folder.Folders;

/** Opens a verifiable store for the time of one command, with RocksDB's default tuning. */
public record VerifiableStores(ShieldSettings settings, Path path, String name) {
  public static final String NAME = "The name that the verifiable store was made with.";

  public VerifiableStores {
    StorageLocations.requireUnset(settings, "This command");
    path = FolderOptions.requireNamed(path).toAbsolutePath();
    FolderChecks.requireSpellable(path);
  }

  public <T> T read(Function<VerifiableReplica, T> reading) {
    requireDatabase();
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = new Options();
        VerifiableReplica store =
            VerifiableReplica.openReadOnly(shield, options, path.toString(), name)) {
      return reading.apply(store);
    }
  }

  /** What it writes is synced. */
  public <T> T write(boolean mayCreate, Function<VerifiableStore, T> writing) throws IOException {
    boolean creates = mayCreate && !Folders.isDatabase(path);
    if (creates) {
      FolderChecks.requireEmpty(path);
    } else {
      requireDatabase();
    }
    try (ShieldEnv shield = ShieldEnv.open(settings);
        Options options = new Options().setCreateIfMissing(creates)) {
      if (!creates) {
        FolderChecks.requireWritable(path);
      }
      try (VerifiableStore store = VerifiableStore.open(shield, options, path.toString(), name)) {
        T result = writing.apply(store);
        store.sync();
        return result;
      }
    }
  }

  private void requireDatabase() {
    if (!Folders.isDatabase(path)) {
      throw Failure.notFound(path + " is not a database; 'shield put --verifiable NAME' makes one");
    }
  }
}
