package org.shieldkv.rocksdb.internal.maintenance;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.shieldkv.internal.format.Token;
import org.shieldkv.rocksdb.internal.FolderInspection;
import org.shieldkv.rocksdb.internal.NativeFolder;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.FilePin;
import org.shieldkv.rocksdb.internal.storage.LocalVolume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/**
 * Says which plaintext files of a database may be encrypted. The manifest is encrypted first, and
 * pins them all. Any other was put there since, and encrypting it would make it genuine.
 */
final class Migration {
  private final FolderInspection inspection;
  private final boolean isUnderWay;

  Migration(MaintenanceContext context, Folders folders) {
    inspection = context.withoutAnchor(folders, NativeFolder::inspect);
    isUnderWay = inspection.pins().values().stream().anyMatch(FilePin::allowsPlaintext);
  }

  /**
   * Pins the files of a plaintext database, and later ends each pin's allowance for plaintext. The
   * caller holds the lock.
   */
  static void pin(MaintenanceContext context, Folders folders) throws IOException {
    Map<Path, PosixFileAttributes> before = new HashMap<>();
    for (DatabaseFile member : folders.list().members()) {
      if (member.kind().isCurrentOrManifest() && !Volumes.isRemote(member.path())) {
        before.put(
            member.path(),
            Files.readAttributes(member.path(), PosixFileAttributes.class, NOFOLLOW_LINKS));
      }
    }
    context.withoutAnchor(
        folders,
        folder -> {
          folder.pinPlaintext();
          return folder;
        });
    for (Map.Entry<Path, PosixFileAttributes> file : before.entrySet()) {
      LocalVolume.copyAccess(
          file.getValue(),
          Files.getFileAttributeView(file.getKey(), PosixFileAttributeView.class, NOFOLLOW_LINKS));
    }
  }

  /** Whether a running RocksDB may be about to pin the file, with a token of its own choice. */
  boolean mayGetPinned(DatabaseFile member) {
    return inspection.hasPins()
        && member.kind().isPinned()
        && !inspection.pins().containsKey(member.pinnedName());
  }

  /** The token that a plaintext file gets, if the database has pins. Throws if it is damage. */
  Optional<Token> tokenFor(DatabaseFile member) {
    if (!inspection.hasPins()) {
      return Optional.empty();
    }
    FilePin pin = inspection.pins().get(member.pinnedName());
    if (pin == null ? member.kind().isPinned() && !isUnderWay : !pin.allowsPlaintext()) {
      throw FileErrors.damaged(
          member.path(),
          "is plaintext in a database that is encrypted, so somebody has put it there. Move it away, or restore a backup");
    }
    return Optional.of(pin == null ? Token.random() : pin.token());
  }
}
