package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem.HdfsDataOutputStreamBuilder;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.io.IOUtils;
import org.shieldkv.hadoop.internal.pins.ExpectedPins;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;

/** Copies stored files into another form. */
public final class Rewriter {
  private static final int BUFFER_BYTES = 256 << 10;

  private Rewriter() {}

  /** The layout and the header of a new file. */
  public record Form(
      boolean isChunked, Optional<FileHeader> original, Optional<Token> token, int version) {
    /** A file like any other that is written under the name {@code path}. */
    public static Form fresh(Mount mount, Path path) throws IOException {
      boolean isRooted = mount.names().admitsRooted(path);
      return new Form(
          FileNames.isWriteOnce(path),
          Optional.empty(),
          Optional.of(Token.random()).filter(any -> isRooted),
          isRooted ? FileHeader.PINNED_VERSION : 1);
    }

    /**
     * A file that every pin and open reader takes for {@code content}, which is at {@code path}.
     */
    public static Form successor(Mount mount, Path path, ContentStream content) throws IOException {
      FileHeader header = content.header().orElse(null);
      boolean isRooted =
          (header != null && FileContent.isRooted(header)) || mount.names().admitsRooted(path);
      int version = isRooted ? FileHeader.PINNED_VERSION : header == null ? 1 : header.version();
      return new Form(
          header == null ? FileNames.isWriteOnce(path) : header.layout() == Layout.CHUNKED,
          content.header(),
          Optional.of(content.pin().token())
              .filter(any -> isRooted || (header != null && version == 1)),
          version);
    }
  }

  /**
   * Writes {@code content} to {@code copy} under a new key, and returns the copy's pin. It is
   * durable, has been read back, and has the redundancy of {@code like}.
   */
  public static Pin encrypt(Mount mount, InputStream content, FileStatus like, Path copy, Form form)
      throws IOException {
    FileSystem storage = mount.storage();

    try {
      long checksum;
      Pin pin;
      try (EncryptingStream out =
          EncryptingStream.start(
              mount, like.getPath(), form, null, () -> createLike(storage, like, copy))) {
        checksum = transfer(content, out);
        out.closeDurably();
        pin = out.pin();
      }
      try (InputStream in = ContentStream.open(mount, copy, ExpectedPins.only(pin))) {
        if (transfer(in, OutputStream.nullOutputStream()) != checksum) {
          throw new IOException(
              "The copy of " + Printable.of(like.getPath()) + " reads back wrong");
        }
      }
      return pin;
    } catch (IOException | RuntimeException e) {
      CheckedExceptions.closeAfter(e, () -> storage.delete(copy, false));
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
    IOUtils.copyBytes(new CheckedInputStream(in, checksum), out, BUFFER_BYTES);
    return checksum.getValue();
  }
}
