package org.shieldkv.rocksdb.internal.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.LogWriter;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;

/**
 * Replaces a file that nobody writes by one with the same content under a fresh key.
 *
 * <p>Whenever the process dies, the name holds the whole old file or the whole new one, and at most
 * a {@link TemporaryNames temporary file} of ciphertext is left. Damage fails the rewrite. A log
 * keeps its metadata, and is sealed or said to be synced only if it was before: readers draw
 * conclusions about other files from both. Any file keeps its id and its token, so anchors and pins
 * do not notice.
 */
public final class FileRewriter {
  /** A rekeyed table keeps its size, so rsync and its kind notice it only by its time. */
  private static final Duration NUDGE = Duration.ofSeconds(3);

  /** What became of the old file. */
  public enum Outcome {
    /** It was deleted first. One that is deleted in the instant before the rename comes back. */
    VANISHED,
    REPLACED,
    /** It lives on under a hard link. */
    REPLACED_HERE_ONLY
  }

  private final ContentOpener contents;
  private final Cipher cipher;
  private final boolean keepsTime;

  /**
   * Reads by {@code contents}, and writes with its store and keys.
   *
   * @param keepsTime whether new files get, within seconds, the modification times of the old
   */
  public FileRewriter(ContentOpener contents, Cipher cipher, boolean keepsTime) {
    this.contents = contents;
    this.cipher = cipher;
    this.keepsTime = keepsTime;
  }

  /**
   * Rewrites {@code file}, which lies in {@code folder}, in {@code layout}.
   *
   * @param token what the file gets if it is plaintext; without one, it is written in format 1
   * @param progress is told the position in the old file, and may throw to leave that in place
   */
  public Outcome rewrite(
      StorageFolder folder, Path file, Layout layout, Optional<Token> token, LongConsumer progress)
      throws IOException {
    Path temporary = file.resolveSibling(TemporaryNames.newName());
    boolean linked;
    try {
      PosixFileAttributes old = attributes(file);
      if (!old.isRegularFile()) {
        throw new ShieldException(
            Reason.UNSUPPORTED,
            Printable.of(file) + " is a link or a device; put the file itself in its place");
      }
      try (ChannelFile source = ChannelFile.forReading(file);
          FileChannel target = folder.create(temporary)) {
        ContentCopier.Summary read =
            copy(new ObservedInput(source, progress), file, layout, token, target);
        progress.accept(old.size());
        PosixFileAttributeView attributes = folder.attributesOf(temporary);
        if (keepsTime) {
          attributes.setTimes(
              FileTime.from(old.lastModifiedTime().toInstant().plus(NUDGE)), null, null);
        }
        copyAccess(old, attributes);
        target.force(true);
        requireSame(read, target, file);
      }
      progress.accept(old.size());
      requireUnchanged(old, file);
      // At the last moment, since a checkpoint may have been made meanwhile.
      linked = !Files.getAttribute(file, "unix:nlink").equals(1);
      folder.move(temporary, folder, file);
    } catch (NoSuchFileException e) {
      if (Files.notExists(file, NOFOLLOW_LINKS)) {
        return Outcome.VANISHED;
      }
      throw conflict(file, e);
    } finally {
      folder.delete(temporary);
    }
    folder.sync();
    return linked ? Outcome.REPLACED_HERE_ONLY : Outcome.REPLACED;
  }

  private ContentCopier.Summary copy(
      PositionedInput input, Path file, Layout layout, Optional<Token> token, FileChannel target)
      throws IOException {
    // The id and the token must be those of the very header under which the content is then read.
    PositionedInput source = new FixedHeader(input);
    Optional<FileHeader> header = Classification.of(source, file.toString()).header();
    NewFile newFile =
        new NewFile(
            file.toString(),
            contents.store(),
            cipher,
            header,
            header.isPresent() ? tokenOf(source, file) : token);
    BufferedOutput output = new BufferedOutput(target);
    if (layout == Layout.CHUNKED) {
      try (ChunkedWriter writer = ChunkedWriter.create(output, newFile, contents.keys())) {
        ContentCopier.Summary read =
            ContentCopier.of(
                source, file, contents, (bytes, length) -> writer.append(bytes, 0, length));
        writer.finish();
        return read;
      }
    }
    try (LogWriter writer = LogWriter.create(output, newFile, contents.keys())) {
      ContentCopier.Summary read = ContentCopier.of(source, file, contents, sinkOf(writer));
      if (read.sealed() && read.claimsSync()) {
        writer.finish();
      } else if (read.sealed()) {
        writer.sealWithoutSync();
      } else if (read.claimsSync()) {
        writer.syncAndMark();
      }
      output.flush();
      return read;
    }
  }

  private Optional<Token> tokenOf(PositionedInput source, Path file) throws IOException {
    try (ShieldFile old =
        ShieldFile.open(source, file.toString(), contents.store(), contents.keys())) {
      return old.token();
    }
  }

  private static ContentCopier.Sink sinkOf(LogWriter writer) {
    return new ContentCopier.Sink() {
      @Override
      public void data(byte[] bytes, int length) throws IOException {
        writer.append(bytes, 0, length);
      }

      @Override
      public void metadata(byte[] record) throws IOException {
        writer.appendMetadata(record);
      }
    };
  }

  /** This also proves that the new key resolves, before the only other copy is given up. */
  private void requireSame(ContentCopier.Summary read, FileChannel target, Path file)
      throws IOException {
    ContentOpener encrypted = new ContentOpener(contents.store(), contents.keys(), false);
    try {
      if (!ContentCopier.of(new ChannelFile(target), file, encrypted, (bytes, length) -> {})
          .digest()
          .equals(read.digest())) {
        throw new ShieldException(Reason.DAMAGED, "its content differs");
      }
    } catch (ShieldException e) {
      throw new IOException(
          "The new copy of %s does not read back (%s), so the old one stays; check the key source and the disk"
              .formatted(file, e.reason().name().toLowerCase(Locale.ROOT)),
          e);
    }
  }

  private static void requireUnchanged(PosixFileAttributes old, Path file) throws IOException {
    PosixFileAttributes now = attributes(file);
    if (!Objects.equals(old.fileKey(), now.fileKey())
        || old.size() != now.size()
        || !old.lastModifiedTime().equals(now.lastModifiedTime())) {
      throw conflict(file, null);
    }
  }

  /** Gives a file the owner, the group and the permissions of the one that it replaces. */
  public static void copyAccess(PosixFileAttributes old, PosixFileAttributeView view)
      throws IOException {
    PosixFileAttributes now = view.readAttributes();
    try {
      if (!now.group().equals(old.group())) {
        view.setGroup(old.group());
      }
      view.setPermissions(old.permissions());
      if (!now.owner().equals(old.owner())) {
        view.setOwner(old.owner());
      }
    } catch (NoSuchFileException e) {
      throw e;
    } catch (FileSystemException e) {
      throw new IOException(
          "A new file cannot be given to %s:%s; run this as that user, or as root"
              .formatted(old.owner().getName(), old.group().getName()),
          e);
    }
  }

  private static PosixFileAttributes attributes(Path file) throws IOException {
    return Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
  }

  private static ShieldException conflict(Path file, @Nullable Throwable cause) {
    return new ShieldException(
        Reason.CONFLICT,
        "Something else is working on %s, so it stays as it is; try again when that has ended"
            .formatted(Printable.of(file)),
        cause);
  }
}
