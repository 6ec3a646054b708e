package org.shieldkv.hadoop.internal.maintenance;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.ConfinedLocalFileSystem;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.hadoop.HadoopConfig;
import org.shieldkv.internal.hadoop.HadoopLogin;
import org.shieldkv.internal.keysource.KeySourcesConfig;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.hadoop.Configurations;

/** All files below some folders of one {@code shield://} authority. For one thread. */
public final class RootFiles implements Closeable {
  /** Where rewritten files wait to replace their originals. */
  static final String SCRATCH = PinStorage.TEMPORARY;

  private static final String STOP = "Stop HBase; if it crashed, start it and stop it cleanly";
  private static final Pattern UNREPLAYED =
      Pattern.compile(".*(?<!/MasterData)/WALs/[^/]+/[^/]+|.*/recovered\\.edits/\\d+");

  private final Mount mount;
  private final List<Path> folders;

  private RootFiles(Mount mount, List<Path> folders) throws IOException {
    this.mount = mount;
    this.folders = folders;
    if (mount.storage() instanceof ConfinedLocalFileSystem local) {
      folders.forEach(local::addRoot);
    }
    for (Path folder : folders) {
      if (!isFile(folder) && !mount.names().maintenance().isBelowMark(folder)) {
        mount.names().declare(folder);
      }
    }
  }

  public static boolean isShieldUri(String name) {
    return Mount.isShield(name);
  }

  /** With the Hadoop configuration and login that the settings give, or else the process's. */
  public static RootFiles open(List<String> uris, ShieldSettings settings) throws IOException {
    HadoopConfig hadoop = HadoopConfig.of(settings);
    Configuration configuration = Configurations.complete(Configurations.ofProcess(hadoop), hadoop);
    List<Path> named = uris.stream().map(Path::new).toList();
    URI first = named.get(0).toUri();
    for (Path path : named) {
      URI uri = path.toUri();
      if (!Mount.SCHEME.equalsIgnoreCase(uri.getScheme())
          || !Objects.equals(uri.getAuthority(), first.getAuthority())) {
        throw new ShieldException(
            Reason.ARGUMENT, "Name only shield:// folders of one host in one command");
      }
    }
    HadoopLogin login = HadoopLogin.of(hadoop, configuration);
    if (hadoop.keytab().isPresent()) {
      UserGroupInformation.setLoginUser(login.user());
    }

    NativeLibrary.loadIfPossible(settings);
    Mount mount =
        new Mount(first, KeySourcesConfig.withoutSpares(settings), new Object(), configuration);
    try {
      return new RootFiles(mount, named.stream().map(mount::stored).distinct().toList());
    } catch (IOException | RuntimeException e) {
      try (mount) {
        throw e;
      }
    }
  }

  /** While HBase runs, a file that it moves meanwhile may be missed. */
  public List<RootFile> survey() throws IOException {
    return surveyWithPins().stream().filter(entry -> !PinStorage.isHidden(entry.path())).toList();
  }

  /** With the files that {@code shield://} hides, which have keys too. */
  public List<RootFile> surveyWithPins() throws IOException {
    List<RootFile> entries = new ArrayList<>();
    for (Path folder : folders) {

      for (FileStatus file : below(folder, FileStatus::isFile)) {
        try {
          entries.add(RootFile.of(mount, file));
        } catch (FileNotFoundException moved) {
          // HBase has moved or deleted it.
        }
      }
    }
    return entries;
  }

  /** Fails with {@link Reason#CONFLICT} if HBase seems to be running. */
  public List<RootFile> surveyAtRest() throws IOException {
    requireWholeRoots();
    List<RootFile> entries = survey();
    if (!(mount.storage() instanceof LeaseRecoverable)) {
      requireReplayed(entries);
    }
    for (RootFile entry : entries) {
      if (mount.isBeingWritten(entry.path())) {
        throw new ShieldException(
            Reason.CONFLICT, Printable.of(entry.path()) + " is open for writing. " + STOP);
      }
    }
    // A running master always has a log open, so its logs must be among these folders.
    requireLogs();
    Findings lists = new Findings();
    checkLists(lists);
    if (!lists.problems().isEmpty()) {
      Findings.Finding first = lists.problems().get(0);
      throw new ShieldException(first.reason(), first.message());
    }
    List<RootFile> needed = new ArrayList<>();
    for (RootFile entry : entries) {
      if (!isScratch(entry.path())) {
        needed.add(entry);
      }
    }
    return needed;
  }

  /** Whether no process but its writer would read it, and only that one can check it. */
  boolean isScratch(Path file) throws IOException {
    return mount.names().admitsRooted(file) && mount.names().maintenance().isScratch(file);
  }

  /** What is wrong with its header, unless it has none yet and its pin may allow that. */
  Optional<ShieldException> problemOf(RootFile entry) throws IOException {
    return entry.status().getLen() < FileHeader.BYTES && mount.names().isPinned(entry.path())
        ? Optional.empty()
        : entry.info().problem();
  }

  /** Every file of whole roots, with those of their logs. HBase may be running. */
  List<RootFile> surveyWhole() throws IOException {
    requireWholeRoots();
    requireLogs();
    return surveyWithPins();
  }

  /** Adds each folder that has more or less than its list names. */
  void checkLists(Findings findings) throws IOException {
    for (Path top : folders) {
      mount.names().find(top, false);
      for (FileStatus folder : below(top, FileStatus::isDirectory)) {
        try {
          mount.names().list(folder.getPath());
        } catch (FileNotFoundException moved) {
          // HBase has moved or deleted it.
        } catch (ShieldException e) {
          findings.addProblem(folder.getPath(), e);
        }
      }
    }
  }

  /** Whether each of the folders is one that HBase keeps its data or its logs in. */
  boolean isOfHBase() throws IOException {
    for (Path folder : folders) {
      if (!isOfHBase(folder)) {
        return false;
      }
    }
    return true;
  }

  private boolean isOfHBase(Path folder) throws IOException {
    return mount.storage().exists(new Path(folder, "hbase.version"))
        || mount.storage().exists(new Path(folder, "WALs"));
  }

  /** Fails for a folder that is no root and holds none of the encrypted {@code entries}. */
  void requireRootsOrEncrypted(List<RootFile> entries) throws IOException {
    List<Path> encrypted =
        entries.stream().filter(each -> each.info().key().isPresent()).map(RootFile::path).toList();
    for (Path folder : folders) {
      if (!isOfHBase(folder)
          && !mount.names().maintenance().hasMark(folder)
          && encrypted.stream().noneMatch(file -> PinStorage.contains(folder, file))) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(mount.shown(folder))
                + " is no root of HBase and has no encrypted file; check its name");
      }
    }
  }

  /** Fails if one of them is a region server's log, which a clean stop leaves none of. */
  static void requireReplayed(List<RootFile> entries) {
    for (RootFile entry : entries) {
      String path = entry.path().toUri().getPath();
      if (UNREPLAYED.matcher(path).matches()) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(entry.path()) + " may hold edits that are nowhere else. " + STOP);
      }
    }
  }

  Mount mount() {
    return mount;
  }

  List<Path> folders() {
    return folders;
  }

  @Override
  public void close() throws IOException {
    mount.close();
  }

  boolean isFile(Path path) throws IOException {
    return mount.storage().exists(path) && mount.storage().getFileStatus(path).isFile();
  }

  private void requireLogs() throws IOException {
    if (hasChild("hbase.version") && !hasChild("MasterData/WALs")) {
      throw new ShieldException(
          Reason.CONFLICT, "HBase's logs are not in this root; name hbase.wal.dir with --wal-dir");
    }
  }

  /** A part of a root does not show whether HBase runs, and files move between its parts. */
  void requireWholeRoots() throws IOException {
    for (Path folder : folders) {
      for (Path above = folder.getParent(); above != null; above = above.getParent()) {
        if (!folders.contains(above)
            && (mount.storage().exists(new Path(above, "hbase.version"))
                || mount.names().maintenance().hasMark(above))) {
          throw new ShieldException(
              Reason.CONFLICT, "Name HBase's whole root, " + Printable.of(mount.shown(above)));
        }
      }
    }
  }

  private boolean hasChild(String name) throws IOException {
    for (Path folder : folders) {
      if (mount.storage().exists(new Path(folder, name))) {
        return true;
      }
    }
    return false;
  }

  private List<FileStatus> below(Path top, Predicate<FileStatus> wanted) throws IOException {
    List<FileStatus> files = new ArrayList<>();
    Deque<FileStatus> pending = new ArrayDeque<>(List.of(mount.storage().getFileStatus(top)));
    while (!pending.isEmpty()) {
      FileStatus next = pending.pop();
      if (next.getPath().getName().startsWith(PinStorage.TEMPORARY)) {
        continue;
      }
      if (wanted.test(next)) {
        files.add(next);
      }
      if (next.isDirectory()) {
        try {
          pending.addAll(List.of(mount.storage().listStatus(next.getPath())));
        } catch (FileNotFoundException moved) {
          // HBase has moved or deleted it.
        }
      }
    }
    files.sort(Comparator.comparing(FileStatus::getPath));
    return files;
  }
}
