package org.shieldkv.rocksdb.internal.folder;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** The header of each file in some folders. Taking it needs no key, and so it proves nothing. */
public record HeaderScan(List<ScannedFile> entries, Listing listing) {
  private static final int MAX_LISTINGS = 20;

  /** One file. */
  public record ScannedFile(DatabaseFile member, FileInfo info) {
    public Path path() {
      return member.path();
    }

    public FileKind kind() {
      return member.kind();
    }
  }

  /** The database may be open: a file that is renamed meanwhile is found under its new name. */
  public static HeaderScan of(Folders folders) throws IOException {
    Map<DatabaseFile, ScannedFile> entries = new TreeMap<>(DatabaseFile.ORDER);
    for (int round = 1; ; round++) {
      Listing listing = folders.list();
      List<DatabaseFile> unseen =
          listing.members().stream().filter(member -> !entries.containsKey(member)).toList();
      List<ScannedFile> found = inspect(unseen, folders.volumes());
      found.forEach(entry -> entries.put(entry.member(), entry));
      if (found.size() == unseen.size() || round == MAX_LISTINGS) {
        return new HeaderScan(List.copyOf(entries.values()), listing);
      }
    }
  }

  /** Leaves out the files that have vanished. */
  public static List<ScannedFile> inspect(List<DatabaseFile> files, Volumes volumes)
      throws IOException {
    List<ScannedFile> found = new ArrayList<>();
    for (DatabaseFile file : files) {
      try {
        found.add(new ScannedFile(file, file.inspect(volumes)));
      } catch (NoSuchFileException deletedMeanwhile) {
        // It needs no key, and holds no plaintext.
      }
    }
    return found;
  }

  public List<FileInfo> files() {
    return entries.stream().map(ScannedFile::info).toList();
  }

  /** Makes what it saw durable: a rewrite may have died between a rename and its folder's sync. */
  public void syncFolders(Volumes volumes) throws IOException {
    Set<Path> folders = new LinkedHashSet<>();
    entries.forEach(entry -> folders.add(entry.path().resolveSibling("")));
    for (Path folder : folders) {
      try {
        volumes.of(folder).sync(folder);
      } catch (NoSuchFileException purgedBackup) {
        // Its files are gone with it.
      }
    }
  }
}
