package org.shieldkv.hadoop;

import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.PathCapabilitiesSupport;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.DataChecksum;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.BlockLocations;
import org.shieldkv.hadoop.internal.Checked;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.EncryptingStream;
import org.shieldkv.hadoop.internal.Fencing;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Lengths;
import org.shieldkv.hadoop.internal.Renames;
import org.shieldkv.hadoop.internal.Rewriter;

/**
 * {@code shield://HOST/PATH} is {@code hdfs://HOST/PATH}, with every file encrypted and
 * authenticated under a key of its own. It takes the {@code shield.*} settings from Hadoop's
 * configuration; {@code docs/hbase.md} is the guide.
 *
 * <p>Whoever controls the storage cannot read content or change it unnoticed. They still see names
 * and sizes, and can delete files, cut logs short and put other genuine files in their place.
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

  private final Lengths lengths = new Lengths();
  private volatile boolean verifiesChecksums = true;

  /** For Hadoop, which then calls {@link #initialize}. */
  public ShieldFileSystem() {}

  @Override
  public FSDataInputStream open(Path file, int bufferBytes) throws IOException {
    Fencing.fence(storage(), stored(file));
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
    Path path = stored(file);
    return encrypt(
        path,
        () ->
            storage() instanceof DistributedFileSystem hdfs
                ? hdfs.create(
                    path,
                    permission,
                    flags(path, overwrite),
                    bufferBytes,
                    replication,
                    blockBytes,
                    progress)
                : storage()
                    .create(
                        path,
                        permission,
                        overwrite,
                        bufferBytes,
                        replication,
                        blockBytes,
                        progress));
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
    Path path = stored(file);
    EnumSet<CreateFlag> passed = flags(path, flags.contains(CreateFlag.OVERWRITE));
    return encrypt(
        path,
        () ->
            storage()
                .createNonRecursive(
                    path, permission, passed, bufferBytes, replication, blockBytes, progress));
  }

  @Override
  public FSDataOutputStream append(Path file, int bufferBytes, @Nullable Progressable progress)
      throws IOException {
    Path path = stored(file);
    EncryptingStream out =
        EncryptingStream.append(mount(), path, storage().append(path, bufferBytes, progress));
    return new FSDataOutputStream(out, statistics, out.start());
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    Path to = stored(target);
    return Renames.rename(mount(), stored(source), to, from -> storage().rename(from, to));
  }

  @Override
  @SuppressWarnings("deprecation") // FileUtil.rename calls it, and only this one is atomic.
  protected void rename(Path source, Path target, Options.Rename... options) throws IOException {
    Path to = stored(target);
    Renames.rename(
        mount(),
        stored(source),
        to,
        from -> {
          FileUtil.rename(storage(), from, to, options);
          return true;
        });
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return shown(storage().getFileStatus(stored(path)));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus[] stored = storage().listStatus(stored(path));
    FileStatus[] shown = new FileStatus[stored.length];
    for (int i = 0; i < stored.length; i++) {
      shown[i] = shown(stored[i]);
    }
    return shown;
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

  private FSDataOutputStream encrypt(Path stored, Checked.Call<FSDataOutputStream> creator)
      throws IOException {
    return new FSDataOutputStream(EncryptingStream.create(mount(), stored, creator), statistics);
  }

  private FileStatus shown(FileStatus stored) throws IOException {
    return new FileStatus(
        lengths.of(mount(), stored),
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
