package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.folder.Listing;

/** Refuses folders in which an open would do harm. */
final class FolderChecks {
  private FolderChecks() {}

  /** Also true of a folder that does not exist. */
  static boolean isEmpty(Path folder) throws IOException {
    return PrivateFiles.list(folder).stream().allMatch(file -> file.endsWith("lost+found"));
  }

  /** For a new database. */
  static void requireEmpty(Path path) throws IOException {
    Listing present = Listing.of(path);
    // RocksDB would take the files of a database that lost CURRENT for garbage, and delete them.
    if (present.members().stream().anyMatch(member -> member.kind().holdsRecords())) {
      throw new Failure(
          Exit.DAMAGED, path + " has data but no CURRENT file; restore that from a backup");
    }
    if (present.foreign().stream().anyMatch(file -> !file.endsWith("lost+found"))) {
      throw Failure.conflict(path + " is neither a database nor empty; name another folder");
    }
  }

  /** Call it once a ShieldEnv has loaded the native library. */
  static void requireWritable(Path path) throws IOException {
    requireOwner(path);
    // RocksDB would find out by itself, but only after it had renamed the application's info log.
    String busy = path + " is open for writing; write through that process, or stop it";
    DatabaseLock.tryAcquire(path).orElseThrow(() -> Failure.conflict(busy)).close();
  }

  /** The files that an open creates would be out of the application's reach. */
  private static void requireOwner(Path path) throws IOException {
    Path current = path.resolve("CURRENT");
    if (!Files.getAttribute(current, "unix:uid")
        .equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"))) {
      throw Failure.conflict(
          "%s belongs to user %s; write to it as that user"
              .formatted(path, Files.getOwner(current).getName()));
    }
  }

  /** RocksJava passes paths in modified UTF-8, and would open another folder. */
  static void requireSpellable(Path folder) {
    if (folder.toString().codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
      throw Failure.unsupported(
          "RocksJava misspells paths with emoji and other characters beyond U+FFFF; reach "
              + folder
              + " through a symbolic link");
    }
  }
}
