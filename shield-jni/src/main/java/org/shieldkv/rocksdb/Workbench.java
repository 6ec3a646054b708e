package org.shieldkv.rocksdb;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.ConfiguredKeySource;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.rewrite.Contents;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.NativeLibrary;

/** What every maintenance operation works with. */
record Workbench(ShieldSettings settings, ConfiguredKeySource keys) {
  Contents contents(boolean readsPlaintext) {
    return new Contents(settings.store(), keys, readsPlaintext);
  }

  /** The source and master version that new files get. */
  KeyOrigin activeOrigin() {
    return keys.activeOrigin(settings.store());
  }

  /** Empty if the database is open for writing. */
  Optional<DatabaseLock> tryLock(Path database) throws IOException {
    NativeLibrary.load(SettingValues.of(settings).nativeDir().orElse(null));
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
