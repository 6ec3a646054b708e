package org.shieldkv.rocksdb.internal.maintenance;

import org.shieldkv.rocksdb.Location;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.FolderInspection;
import org.shieldkv.rocksdb.internal.LazyStorage;
import org.shieldkv.rocksdb.internal.NativeFolder;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.engine.NativeEngine;
import org.shieldkv.rocksdb.internal.folder.Folders;

/** What every maintenance operation works with. */
record MaintenanceContext(ShieldSettings settings, ConfiguredKeySource keys) {
  ContentOpener contents(boolean readsPlaintext) {
    return new ContentOpener(settings.store(), keys, readsPlaintext);
  }

  /** The source and master version that new files get. */
  KeyOrigin activeOrigin() {
    return keys.activeOrigin(settings.store());
  }

  /** What an open would find, under the anchor too. It throws if the whole would be refused. */
  FolderInspection inspect(Location location, Folders folders) {
    if (folders.areBackups()) {
      return withoutAnchor(folders, NativeFolder::inspectBackups);
    }
    AnchorConfig anchorConfig = AnchorConfig.of(settings);
    String name = anchorConfig.nameOf(location.anchorName());
    try (Anchor anchor = anchorConfig.openAnchor().orElse(null)) {
      return reach(folders, Optional.ofNullable(anchor), name, NativeFolder::inspect);
    }
  }

  <T> T withoutAnchor(Folders folders, Function<NativeFolder, T> use) {
    return reach(folders, Optional.empty(), "", use);
  }

  private <T> T reach(
      Folders folders, Optional<Anchor> anchor, String name, Function<NativeFolder, T> use) {
    NativeLibrary.loadFor(settings);
    List<byte[]> paths =
        Stream.concat(Stream.of(folders.root(), folders.wals()), folders.data().stream())
            .map(folder -> folder.toString().getBytes(UTF_8))
            .toList();
    NativeEngine engine = new NativeEngine(settings, keys, LazyStorage.of(settings), anchor, true);
    try (NativeFolder folder = engine.folderOf(name, paths)) {
      return use.apply(folder);
    } finally {
      engine.close(() -> {});
    }
  }

  /** Empty if the database is open for writing. */
  Optional<DatabaseLock> tryLock(Path database) throws IOException {
    NativeLibrary.loadFor(settings);
    Path file = database.resolve("LOCK");
    boolean created = Files.notExists(file, NOFOLLOW_LINKS);
    Optional<DatabaseLock> lock = DatabaseLock.tryAcquire(database);
    if (created && lock.isPresent()) {
      try {
        // A LOCK that root left in a checkpoint would keep its owner out. This opens no file.
        Object owner = Files.getAttribute(database.resolve("CURRENT"), "unix:uid");
        if (Files.getAttribute(file, "unix:uid").equals(0)) {
          Files.setAttribute(file, "unix:uid", owner, NOFOLLOW_LINKS);
        }
      } catch (IOException e) {
        lock.get().close();
        throw e;
      }
    }
    return lock;
  }
}
