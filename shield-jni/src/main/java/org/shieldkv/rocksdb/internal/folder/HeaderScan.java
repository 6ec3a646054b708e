package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** The header of each file in some folders. Taking it needs no key, and so it proves nothing. */
public record HeaderScan(List<Entry> entries, Listing listing) {
  private static final int MAX_LISTINGS = 20;

  /** One file. */
  public record Entry(DatabaseFile member, FileInfo info) {}

  /** The database may be open: a file that is renamed meanwhile is found under its new name. */
  public static HeaderScan of(Folders folders) throws IOException {
    Map<DatabaseFile, Entry> entries = new TreeMap<>(DatabaseFile.ORDER);
    for (int round = 1; ; round++) {
      Listing listing = folders.list();
      boolean vanished = false;
      for (DatabaseFile member : listing.members()) {
        try {
          if (!entries.containsKey(member)) {
            entries.put(member, new Entry(member, member.inspect(folders.volumes())));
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

  public List<FileInfo> files() {
    return entries.stream().map(Entry::info).toList();
  }

  /** Makes what it saw durable: a rewrite may have died between a rename and its folder's sync. */
  public void syncFolders(Volumes volumes) throws IOException {
    for (Path folder :
        entries.stream()
            .map(entry -> entry.member().path().resolveSibling(""))
            .distinct()
            .toList()) {
      try {
        volumes.of(folder).sync(folder);
      } catch (NoSuchFileException purgedBackup) {
        // Its files are gone with it.
      }
    }
  }
}
