package org.shieldkv.rocksdb.internal.maintenance;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;
import org.shieldkv.rocksdb.internal.folder.HeaderScan.ScannedFile;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;

/** One database, or one backup folder. */
record DatabaseFiles(MaintenanceContext context, Location location) implements FileSet {
  @Override
  public String name() {
    return Printable.of(location.path());
  }

  @Override
  public ConfiguredKeySource keys() {
    return context.keys();
  }

  @Override
  public Inventory list() throws IOException {
    List<String> warnings = new ArrayList<>();
    HeaderScan scan = HeaderScan.of(search(warnings));
    return new Inventory(
        scan.files(), scan.listing().foreign().stream().map(Path::toString).toList(), warnings);
  }

  /** With keys, the manifest says which files are missing, and which do not matter. */
  @Override
  public List<FileInfo> listOrFail() throws IOException {
    List<String> doubts = new ArrayList<>();
    Folders folders = context.hasKeys() ? folders() : search(doubts);
    if (!doubts.isEmpty() && location.walFolder().isEmpty()) {
      throw FileErrors.conflict(
          location.path(),
          "holds no write-ahead log; name their folder with --wal-dir, or itself if it has none");
    }
    FileInventory inventory =
        context.hasKeys()
            ? FileInventory.take(folders, context.contents(true)).requireWhole()
            : null;
    HeaderScan scan = HeaderScan.of(folders);
    scan.syncFolders(context.volumes());
    for (ScannedFile entry : scan.entries()) {
      // A header that cannot be read may name the key, and may yet be mended.
      if (entry.info().problem().isPresent()
          && (inventory == null || !inventory.isUnneeded(entry.member()))) {
        throw entry.info().problem().get();
      }
    }
    return scan.files();
  }

  @Override
  public Findings verify() throws IOException {
    return new DatabaseVerifier(context).run(location);
  }

  @Override
  public Findings encrypt() throws IOException {
    return DatabaseRewriter.toEncrypt(context).run(folders());
  }

  @Override
  public Findings rekey(KeyChoice choice) throws IOException {
    return DatabaseRewriter.toRekey(context, choice).run(folders());
  }

  @Override
  public Findings decrypt(String target) throws IOException {
    return new DatabaseDecrypter(context, Path.of(target)).run(location);
  }

  private Folders folders() throws IOException {
    return context.foldersOf(location).withSaved(context.contents(true));
  }

  /** The saved options may name more folders. A key is tried only if the logs are not here. */
  private Folders search(List<String> warnings) throws IOException {
    Folders named = context.foldersOf(location);
    try {
      return named.withSaved(
          new ContentOpener("default", new NoKeys(), true, context.volumes(), Map.of()));
    } catch (ShieldException withoutKey) {
      if (!named.list().members(FileKind.WAL).isEmpty()) {
        return named;
      }
      try {
        return named.withSaved(context.contents(true));
      } catch (ShieldException e) {
        ShieldException cause = withoutKey.reason() == Reason.KEY ? e : withoutKey;
        warnings.add(
            "No write-ahead log is listed. "
                + (cause.reason() == Reason.SETTINGS
                    ? "If they have a folder of their own, give --wal-dir, or keys with --config"
                    : cause.getMessage()));
        return named;
      }
    }
  }

  private static final class NoKeys implements KeySource {
    @Override
    public DataKey issue(String store) {
      throw new ShieldException(Reason.KEY, "no key source is open");
    }

    @Override
    public DataKey resolve(String store, KeyId id) {
      return issue(store);
    }
  }
}
