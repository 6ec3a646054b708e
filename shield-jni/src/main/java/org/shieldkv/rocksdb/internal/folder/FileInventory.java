package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;

/** The files that are present, held against those that should be. The database may be open. */
public final class FileInventory {
  private final Folders folders;
  private final Set<Path> backups = new HashSet<>();
  private final @Nullable Manifest manifest;
  private final Listing listing;
  private final Set<String> missing;

  private FileInventory(
      Folders folders, @Nullable Manifest manifest, Listing listing, Set<String> missing) {
    this.folders = folders;
    this.manifest = manifest;
    this.listing = listing;
    this.missing = missing;
    listing.members(FileKind.BACKUP_META).forEach(meta -> backups.add(meta.path().getFileName()));
  }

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

  public Listing listing() {
    return listing;
  }

  public Optional<Manifest> manifest() {
    return Optional.ofNullable(manifest);
  }

  /** The names of the tables and blob files that the manifest lists, and no folder has. */
  public Set<String> missing() {
    return missing;
  }

  public ShieldException missingFile(String name) {
    return new ShieldException(
        Reason.DAMAGED,
        ("%s lacks %s, which its manifest lists. If it has db_paths or cf_paths, name them with"
                + " --folder (Location.withFolder); otherwise restore it from a backup")
            .formatted(Printable.of(folders.root()), name));
  }

  public FileInventory requireWhole() {
    if (!missing.isEmpty()) {
      throw missingFile(missing.iterator().next());
    }
    return this;
  }

  /** Whether nothing depends on {@code member}: it was never finished, or is not needed now. */
  public boolean disowns(DatabaseFile member) {
    if (manifest != null) {
      return manifest.disowns(member);
    }
    return member.kind() == FileKind.SCRAP || (folders.areBackups() && lacksBackup(member));
  }

  /** A backup exists from the moment that meta/N is there for its private/N. */
  private boolean lacksBackup(DatabaseFile member) {
    Path inRoot = folders.root().relativize(member.path());
    return inRoot.startsWith("private") && !backups.contains(inRoot.getName(1));
  }
}
