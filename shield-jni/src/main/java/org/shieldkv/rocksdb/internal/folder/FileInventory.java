package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;

/**
 * The files that are present, compared with those that should be. The database may be open.
 *
 * @param missing the names of the tables and blob files that the manifest lists, and no folder has
 */
public record FileInventory(
    Folders folders, @Nullable Manifest manifest, Listing listing, Set<String> missing) {
  public static FileInventory take(Folders folders, ContentOpener contents) throws IOException {
    if (folders.areBackups()) {
      return withoutManifest(folders);
    }
    // Whatever is listed before the folders are read was finished by then, and whatever is still
    // listed afterwards cannot have been deleted.
    Manifest manifest = Manifest.of(folders, contents);
    Listing listing = folders.list();
    Set<String> missing = manifest.missingFrom(listing.members());
    if (!missing.isEmpty()) {
      missing.retainAll(Manifest.of(folders, contents).missingFrom(listing.members()));
    }
    return new FileInventory(folders, manifest, listing, missing);
  }

  /** Takes every table for a needed one, and knows of none that is missing. */
  public static FileInventory withoutManifest(Folders folders) throws IOException {
    return new FileInventory(folders, null, folders.list(), Set.of());
  }

  /** The logical length of a table that the manifest lists. */
  public OptionalLong lengthOf(DatabaseFile member) {
    return manifest == null ? OptionalLong.empty() : manifest.lengthOf(member);
  }

  public ShieldException missingFile(String name) {
    return FileErrors.damaged(
        folders.root(),
        "lacks %s, which its manifest lists. If it has db_paths or cf_paths, name them with --folder (Location.withFolder); otherwise restore it from a backup"
            .formatted(name));
  }

  public FileInventory requireWhole() {
    if (!missing.isEmpty()) {
      throw missingFile(missing.iterator().next());
    }
    return this;
  }

  /** Whether nothing depends on {@code member}: it was never finished, or is not needed now. */
  public boolean isUnneeded(DatabaseFile member) {
    if (manifest != null) {
      return manifest.isUnneeded(member);
    }
    return member.kind() == FileKind.SCRAP || (folders.areBackups() && lacksBackup(member));
  }

  /** A backup exists from the moment that meta/N is there for its private/N. */
  private boolean lacksBackup(DatabaseFile member) {
    Path inRoot = folders.root().relativize(member.path());
    return inRoot.startsWith("private")
        && !listing.has(
            folders.root().resolve("meta").resolve(inRoot.getName(1)), FileKind.BACKUP_META);
  }
}
