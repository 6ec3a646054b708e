package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.Location;

/** The header of each file in some folders. Taking it needs no key, and so it proves nothing. */
public record HeaderScan(List<Entry> entries, Listing listing) {
  private static final int MAX_LISTINGS = 20;

  /**
   * One file.
   *
   * @param bytes its size on the storage
   */
  public record Entry(DatabaseFile member, long bytes, Instant modified, Classification header) {
    public Optional<KeyId> keyId() {
      return header.header().map(FileHeader::keyId);
    }

    public Optional<KeyOrigin> origin() {
      return keyId().map(KeyOrigin::of);
    }

    public boolean is(Classification.Kind kind) {
      return header.kind() == kind;
    }
  }

  /** The database may be open: a file that is renamed meanwhile is found under its new name. */
  public static HeaderScan of(Folders folders) throws IOException {
    Map<DatabaseFile, Entry> entries = new TreeMap<>(DatabaseFile.ORDER);
    for (int round = 1; ; round++) {
      Listing listing = folders.list();
      boolean vanished = false;
      for (DatabaseFile member : listing.members()) {
        try {
          if (!entries.containsKey(member)) {
            entries.put(member, inspect(member));
          }
        } catch (NoSuchFileException e) {
          vanished = true;
        }
      }
      if (!vanished || round == MAX_LISTINGS) {
        return new HeaderScan(List.copyOf(entries.values()), listing);
      }
    }
  }

  public List<DatabaseFile> members() {
    return entries.stream().map(Entry::member).toList();
  }

  /** Fails with {@link Reason#CONFLICT} if a header shows {@code use}. */
  public void requireWithout(KeyUse use, Location location) {
    List<Entry> users =
        entries.stream().filter(entry -> entry.keyId().filter(use.test()).isPresent()).toList();
    if (!users.isEmpty()) {
      throw new ShieldException(
          Reason.CONFLICT,
          "%s still needs %s for %s of its files, such as %s; rekey it first"
              .formatted(location, use.name(), users.size(), users.get(0).member().name()));
    }
  }

  /** Makes what it saw durable: a rewrite may have died between a rename and its folder's sync. */
  public void syncFolders() throws IOException {
    for (Path folder :
        members().stream()
            .map(member -> member.path().toAbsolutePath().getParent())
            .distinct()
            .toList()) {
      try {
        PrivateFiles.sync(folder);
      } catch (NoSuchFileException purgedBackup) {
        // Its files are gone with it.
      }
    }
  }

  private static Entry inspect(DatabaseFile member) throws IOException {
    BasicFileAttributes file = Files.readAttributes(member.path(), BasicFileAttributes.class);
    Classification header;
    if (file.isRegularFile()) {
      header = Classification.of(member.path());
    } else {
      ShieldException refusal =
          new ShieldException(
              Reason.DAMAGED, member + " is not a regular file; restore it from a backup");
      header =
          new Classification(Classification.Kind.DAMAGED, Optional.empty(), Optional.of(refusal));
    }
    return new Entry(member, file.size(), file.lastModifiedTime().toInstant(), header);
  }
}
