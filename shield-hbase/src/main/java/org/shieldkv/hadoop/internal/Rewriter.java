package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem.HdfsDataOutputStreamBuilder;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.shieldkv.internal.text.Printable;

/** Copies stored files into another form. */
public final class Rewriter {
  private static final int BUFFER_BYTES = 256 << 10;

  private Rewriter() {}

  /**
   * Writes the content of {@code source} to {@code copy} under a new key. The copy is durable, has
   * been read back, and has the layout of {@code finalName}.
   *
   * @param vouchesForPlaintext if not, a source that has become plaintext is refused
   */
  public static void encrypt(
      Mount mount, FileStatus source, boolean vouchesForPlaintext, Path copy, Path finalName)
      throws IOException {
    FileSystem storage = mount.storage();
    try {
      long checksum;
      try (InputStream in = ContentStream.open(mount, source.getPath(), vouchesForPlaintext);
          EncryptingStream out =
              EncryptingStream.create(mount, finalName, () -> createLike(storage, source, copy))) {
        checksum = transfer(in, out);
        out.closeDurably();
      }
      try (InputStream in = ContentStream.open(mount, copy, false)) {
        if (transfer(in, OutputStream.nullOutputStream()) != checksum) {
          throw new IOException(
              "The copy of " + Printable.of(source.getPath()) + " reads back wrong");
        }
      }
    } catch (IOException | RuntimeException e) {
      Checked.closeAfter(e, () -> storage.delete(copy, false));
      throw e;
    }
  }

  /** With the source's permission, redundancy and block size. It is durable once it is synced. */
  public static FSDataOutputStream createLike(FileSystem storage, FileStatus source, Path copy)
      throws IOException {
    if (storage instanceof DistributedFileSystem hdfs) {
      // An erasure-coded file says that it has one replica, and its policy is its folder's.
      ErasureCodingPolicy coding =
          source instanceof HdfsFileStatus file ? file.getErasureCodingPolicy() : null;
      HdfsDataOutputStreamBuilder file =
          hdfs.createFile(copy)
              .overwrite(false)
              .recursive()
              .syncBlock()
              .permission(source.getPermission())
              .replication(source.getReplication())
              .blockSize(source.getBlockSize());
      return (coding == null ? file.replicate() : file.ecPolicyName(coding.getName())).build();
    }
    return storage.create(
        copy,
        source.getPermission(),
        EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK),
        BUFFER_BYTES,
        source.getReplication(),
        source.getBlockSize(),
        null);
  }

  /**
   * Gives {@code copy} the owner, rights and times of {@code source}, which HBase's cleaners use.
   */
  public static void copyAttributes(FileSystem from, FileStatus source, FileSystem to, Path copy)
      throws IOException {
    FileStatus made = to.getFileStatus(copy);
    if (!made.getOwner().equals(source.getOwner()) || !made.getGroup().equals(source.getGroup())) {
      to.setOwner(copy, source.getOwner(), source.getGroup());
    }
    if (made.hasAcl()) {
      to.removeAcl(copy);
    }
    if (source.hasAcl()) {
      to.modifyAclEntries(copy, from.getAclStatus(source.getPath()).getEntries());
    }
    to.setPermission(copy, source.getPermission());
    to.setTimes(copy, source.getModificationTime(), -1);
  }

  /** Returns the CRC-32C of what it copied. */
  public static long transfer(InputStream in, OutputStream out) throws IOException {
    CRC32C checksum = new CRC32C();
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      checksum.update(buffer, 0, count);
      out.write(buffer, 0, count);
    }
    return checksum.getValue();
  }
}
