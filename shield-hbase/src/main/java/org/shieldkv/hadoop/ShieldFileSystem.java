package org.shieldkv.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.impl.PathCapabilitiesSupport;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.DataChecksum;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.BlockLocations;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.hadoop.internal.ContentLengths;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.DeadServerFolders;
import org.shieldkv.hadoop.internal.EncryptingStream;
import org.shieldkv.hadoop.internal.Fencing;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.LazyFileStatus;
import org.shieldkv.hadoop.internal.Renames;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.hadoop.internal.pins.CheckedFile;
import org.shieldkv.hadoop.internal.pins.WriterPin;
import org.shieldkv.internal.text.Printable;

/**
 * {@code shield://HOST/PATH} is {@code hdfs://HOST/PATH}, with every file encrypted and
 * authenticated under a key of its own. It takes the {@code shield.*} settings from Hadoop's
 * configuration; {@code docs/guides/hbase.md} is the guide.
 *
 * <p>Whoever controls the storage cannot read content or change it unnoticed. They still see names
 * and sizes. In an HBase root, a file that is missing, cut or from elsewhere is an error too.
 *
 * <p>A file that is named like an HFile is written once, and cannot be flushed or appended to. Any
 * other can. No file can be truncated or concatenated. Every failure is an {@link IOException}; if
 * it is SHIELD's, its cause is a {@link ShieldException}.
 */
public final class ShieldFileSystem extends MountedFileSystem {
  private static final Set<String> CAPABILITIES_OF_STORAGE =
      Set.of(
          CommonPathCapabilities.FS_ACLS,
          CommonPathCapabilities.FS_APPEND,
          CommonPathCapabilities.FS_PERMISSIONS,
          CommonPathCapabilities.FS_STORAGEPOLICY,
          CommonPathCapabilities.LEASE_RECOVERABLE);

  private final ContentLengths lengths = new ContentLengths();
  private static final ThreadLocal<@Nullable FileStatus> BEING_FILTERED = new ThreadLocal<>();
  private volatile boolean verifiesChecksums = true;

  /** For Hadoop, which then calls {@link #initialize}. */
  public ShieldFileSystem() {}

  @Override
  public FSDataInputStream open(Path file, int bufferBytes) throws IOException {
    CheckedExceptions.run(() -> Fencing.fence(storage(), stored(file)));
    boolean migrating = mount().settings().readsPlaintext();
    return new FSDataInputStream(
        verifiesChecksums || !FileNames.isWriteOnce(file)
            ? ContentStream.open(mount(), stored(file), migrating)
            : ContentStream.openWithoutChecksums(mount(), stored(file), migrating));
  }

  /** This concerns the storage's checksums. Content is always authenticated. */
  @Override
  public void setVerifyChecksum(boolean verifies) {
    verifiesChecksums = verifies;
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferBytes,
      short replication,
      long blockBytes,
      @Nullable Progressable progress)
      throws IOException {
    return encrypt(
        file, permission, overwrite, true, bufferBytes, replication, blockBytes, progress);
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferBytes,
      short replication,
      long blockBytes,
      @Nullable Progressable progress,
      @Nullable ChecksumOpt checksum)
      throws IOException {
    return flags.contains(CreateFlag.APPEND) && exists(file)
        ? append(file, bufferBytes, progress)
        : super.create(
            file, permission, flags, bufferBytes, replication, blockBytes, progress, checksum);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferBytes,
      short replication,
      long blockBytes,
      @Nullable Progressable progress)
      throws IOException {
    if (flags.contains(CreateFlag.APPEND) && exists(file)) {
      return append(file, bufferBytes, progress);
    }
    boolean overwrite = flags.contains(CreateFlag.OVERWRITE);
    return encrypt(
        file, permission, overwrite, false, bufferBytes, replication, blockBytes, progress);
  }

  @Override
  public FSDataOutputStream append(Path file, int bufferBytes, @Nullable Progressable progress)
      throws IOException {
    Path path = stored(file);
    if (CheckedExceptions.call(() -> mount().names().isPinned(path))) {
      throw new IOException(
          Printable.of(file) + " is in an HBase root, where a closed file cannot grow");
    }
    EncryptingStream out =
        EncryptingStream.append(mount(), path, storage().append(path, bufferBytes, progress));
    return new FSDataOutputStream(out, statistics, out.start());
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    Renames renames = new Renames(mount(), false, storage()::rename);
    try {
      if (on(source, () -> renames.rename(stored(source), stored(target), true))) {
        return true;
      }
      if (!DeadServerFolders.isBeingLookedFor()) {
        return false;
      }
      throw new IOException("The storage has not renamed " + Printable.of(source));
    } catch (IOException e) {
      DeadServerFolders.throwOrPostpone(e);
      return true;
    }
  }

  @Override
  @SuppressWarnings("deprecation") // FileUtil.rename calls it, and only this one is atomic.
  protected void rename(Path source, Path target, Options.Rename... options) throws IOException {
    Renames.Move move =
        (from, to) -> {
          FileUtil.rename(storage(), from, to, options);
          return true;
        };
    Renames renames =
        new Renames(mount(), List.of(options).contains(Options.Rename.OVERWRITE), move);
    if (!CheckedExceptions.call(() -> renames.rename(stored(source), stored(target), false))) {
      getFileStatus(source);
      getFileStatus(target.getParent());
      throw new FileAlreadyExistsException(Printable.of(target) + " exists, or lies in the source");
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    DeadServerFolders.throwIfPostponed();
    FileStatus filtered = BEING_FILTERED.get();
    if (filtered != null && filtered.getPath().equals(path)) {
      return filtered;
    }
    try {
      CheckedFile found =
          CheckedExceptions.call(
              () -> mount().names().find(stored(path), FileNames.isWriteOnce(path)));
      return shown(found.status(), lengths.of(mount(), found));
    } catch (FileNotFoundException e) {
      throw e;
    } catch (IOException e) {
      DeadServerFolders.throwOrPostpone(e);
      return new FileStatus(0, true, 0, 0, 0, makeQualified(path));
    }
  }

  /** HBase's filters ask for the status of each file, and leave it out if that fails. */
  @Override
  public FileStatus[] listStatus(Path path, PathFilter filter) throws IOException {
    List<FileStatus> accepted = new ArrayList<>();
    for (FileStatus status : listStatus(path)) {
      BEING_FILTERED.set(status);
      try {
        if (filter.accept(status.getPath())) {
          accepted.add(status);
        }
      } finally {
        BEING_FILTERED.remove();
      }
    }
    return accepted.toArray(FileStatus[]::new);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    DeadServerFolders.throwIfPostponed();
    // An object store takes several requests to open a file, and few callers ask for each length.
    boolean defers =
        !(storage() instanceof DistributedFileSystem || storage() instanceof RawLocalFileSystem);
    List<FileStatus> shown = new ArrayList<>();
    for (CheckedFile found : CheckedExceptions.call(() -> mount().names().list(stored(path)))) {
      shown.add(
          defers && ContentLengths.isCostly(found)
              ? new LazyFileStatus(shown(found.status(), 0), () -> lengths.of(mount(), found))
              : shown(found.status(), lengths.of(mount(), found)));
    }
    return shown.toArray(FileStatus[]::new);
  }

  @Override
  public BlockLocation @Nullable [] getFileBlockLocations(
      @Nullable FileStatus file, long start, long length) throws IOException {
    return file == null
        ? null
        : BlockLocations.of(
            storage().getFileBlockLocations(stored(file.getPath()), 0, Long.MAX_VALUE),
            file.getLen(),
            start,
            length);
  }

  /**
   * The CRC-32C of the content, which HDFS gives with {@code
   * dfs.checksum.combine.mode=COMPOSITE_CRC}. It reads the file, since copies differ as stored.
   */
  @Override
  public FileChecksum getFileChecksum(Path file, long length) throws IOException {
    try (FSDataInputStream in = open(file)) {
      long checksum =
          Rewriter.transfer(new LimitInputStream(in, length), OutputStream.nullOutputStream());
      return new CompositeCrcFileChecksum((int) checksum, DataChecksum.Type.CRC32C, 0);
    }
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    String name =
        PathCapabilitiesSupport.validatePathCapabilityArgs(makeQualified(path), capability);
    if (name.equals(CommonPathCapabilities.FS_APPEND) && FileNames.isWriteOnce(path)) {
      return false;
    }
    return name.equals(CommonPathCapabilities.FS_CHECKSUMS)
        || (CAPABILITIES_OF_STORAGE.contains(name)
            && storage().hasPathCapability(stored(path), name));
  }

  /** HDFS cannot flush an erasure-coded file. */
  private static EnumSet<CreateFlag> flags(Path file, boolean overwrite) {
    EnumSet<CreateFlag> flags = EnumSet.of(CreateFlag.CREATE);
    if (overwrite) {
      flags.add(CreateFlag.OVERWRITE);
    }
    if (!FileNames.isWriteOnce(file)) {
      flags.add(CreateFlag.SHOULD_REPLICATE);
    }
    return flags;
  }

  private FSDataOutputStream encrypt(
      Path file,
      FsPermission permission,
      boolean overwrite,
      boolean makesFolders,
      int bufferBytes,
      short replication,
      long blockBytes,
      @Nullable Progressable progress)
      throws IOException {
    Path path = stored(file);
    FileNames.requireLoadable(path);
    EnumSet<CreateFlag> flags = flags(path, overwrite);
    FileSystem fs = storage();
    WriterPin writing =
        inFolderOf(file, () -> mount().names().create(path, overwrite, makesFolders));
    CheckedExceptions.Call<FSDataOutputStream> creator =
        () -> {
          if (!makesFolders || !writing.mayMakeFolders()) {
            return fs.createNonRecursive(
                path, permission, flags, bufferBytes, replication, blockBytes, progress);
          }
          return fs instanceof DistributedFileSystem hdfs
              ? hdfs.create(path, permission, flags, bufferBytes, replication, blockBytes, progress)
              : fs.create(
                  path, permission, overwrite, bufferBytes, replication, blockBytes, progress);
        };
    EncryptingStream out =
        inFolderOf(file, () -> EncryptingStream.create(mount(), path, writing, creator));
    return new FSDataOutputStream(out, statistics);
  }

  private FileStatus shown(FileStatus stored, long length) {
    return new FileStatus(
        length,
        stored.isDirectory(),
        stored.getReplication(),
        stored.getBlockSize(),
        stored.getModificationTime(),
        stored.getAccessTime(),
        stored.getPermission(),
        stored.getOwner(),
        stored.getGroup(),
        null,
        mount().shown(stored.getPath()),
        stored.hasAcl(),
        stored.isEncrypted(),
        stored.isErasureCoded());
  }
}
