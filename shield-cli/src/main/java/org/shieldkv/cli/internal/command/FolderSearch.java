package org.shieldkv.cli.internal.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;

/** Finds a database's files for commands that should work without its keys. */
public record FolderSearch(Optional<Path> config) {
  /** The saved options may name more folders. A key is tried only if the logs are not here. */
  public Folders find(Location location, List<String> warnings) throws IOException {
    Folders named = Folders.named(location);
    try {
      return Folders.find(location, new ContentOpener("default", new NoKeys(), true));
    } catch (ShieldException withoutKey) {
      if (!named.list().members(FileKind.WAL).isEmpty()) {
        return named;
      }
      String cause = withoutKey.reason() == Reason.KEY ? null : withoutKey.getMessage();
      if (cause == null && config.isPresent()) {
        try {
          ShieldSettings settings = ShieldSettings.load(config.get());
          try (KeySource keys = settings.openKeySource()) {
            return Folders.find(location, new ContentOpener(settings.store(), keys, true));
          }
        } catch (ShieldException e) {
          cause = e.getMessage();
        }
      }
      warnings.add(
          "No write-ahead log is listed. "
              + Objects.requireNonNullElse(
                  cause, "If they have a folder of their own, give --wal-dir or --config"));
      return named;
    }
  }

  /**
   * Every file's header, for a command that destroys what none of them needs. It fails on any
   * doubt.
   */
  public HeaderScan headersOf(Location location) throws IOException {
    List<String> doubts = new ArrayList<>();
    HeaderScan survey = HeaderScan.of(find(location, doubts));
    if (!doubts.isEmpty() && location.walFolder().isEmpty()) {
      throw new Failure(
          Exit.CONFLICT,
          location
              + " holds no write-ahead log; name their folder with --wal-dir, or itself if it has none");
    }
    survey.syncFolders();
    for (HeaderScan.Entry entry : survey.entries()) {
      // A header that cannot be read may yet be mended.
      if (entry.is(Kind.DAMAGED) || entry.is(Kind.UNSUPPORTED)) {
        throw entry.header().refusal().orElseThrow();
      }
      FileKind kind = entry.member().kind();
      if (entry.is(Kind.UNFINISHED) && (kind == FileKind.TABLE || kind == FileKind.BLOB)) {
        throw new Failure(
            Exit.CONFLICT,
            entry.member()
                + " has no header yet; try again, or if a crash left it, open the database first");
      }
    }
    return survey;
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
