package org.shieldkv.internal.anchor;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;

/**
 * A trusted directory, with a file for each record.
 *
 * <p>A file has two pages, which are overwritten in turn. That takes one flush of the device where
 * a rename takes two, and a torn write leaves the other page.
 */
public final class FolderAnchor implements Anchor {
  private static final int PAGE_BYTES = 4096;
  private static final byte FORMAT = 1;
  private static final byte[] NONE = {};

  private interface Operation<T> {
    T run() throws IOException;
  }

  private record Page(long sequence, ByteBuffer content) {
    static final Page ABSENT = new Page(0, ByteBuffer.wrap(NONE));

    static Optional<Page> parse(ByteBuffer page) {
      int checksum = page.order(ByteOrder.LITTLE_ENDIAN).getInt(PAGE_BYTES - Integer.BYTES);
      if (checksum != checksumOf(page)) {
        return Optional.empty();
      }
      if (page.get() != FORMAT) {
        throw new ShieldException(
            Reason.UNSUPPORTED, "A newer SHIELD wrote this anchor; upgrade SHIELD");
      }
      long sequence = page.getLong();
      int length = Math.min(page.getChar(), MAX_RECORD_BYTES);
      return Optional.of(new Page(sequence, page.slice(page.position(), length)));
    }

    byte[] record() {
      byte[] record = new byte[content.remaining()];
      content.get(0, record);
      return record;
    }

    byte[] toBytes() {
      ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
      page.put(FORMAT).putLong(sequence).putChar((char) content.remaining()).put(record());
      return page.putInt(PAGE_BYTES - Integer.BYTES, checksumOf(page)).array();
    }

    private static int checksumOf(ByteBuffer page) {
      CRC32C checksum = new CRC32C();
      checksum.update(page.slice(0, PAGE_BYTES - Integer.BYTES));
      return (int) checksum.getValue();
    }
  }

  private final Path folder;
  private final Duration patience;

  private FolderAnchor(Path folder, Duration patience) {
    this.folder = folder;
    this.patience = patience;
  }

  /** Creates the folder if it is missing. From then on, a missing one is an outage. */
  public static FolderAnchor open(Path folder, Duration patience) {
    return new FolderAnchor(createFolder(folder), patience);
  }

  /** Returns its real path. */
  static Path createFolder(Path folder) {
    try {
      PrivateFiles.createFolders(folder);
      return folder.toRealPath();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.SETTINGS, "The anchor's folder cannot be used: " + IoErrors.describe(e), e);
    }
  }

  @Override
  public byte[] read(Slot slot) {
    Path path = pathOf(slot);
    return attempt(
        () -> {
          Optional<Page> page = LockedFile.use(path, false, patience, file -> newest(path, file));
          requireFolder(page.isEmpty());
          return page.orElse(Page.ABSENT).record();
        });
  }

  @Override
  public boolean replace(Slot slot, byte[] expected, byte[] next) {
    Path path = pathOf(slot);
    return attempt(
        () -> {
          Optional<Boolean> replaced =
              LockedFile.use(path, true, patience, file -> replace(path, file, expected, next));
          requireFolder(replaced.isEmpty());
          if (replaced.isPresent() || expected.length > 0 || next.length == 0) {
            return replaced.orElse(expected.length == 0);
          }
          return create(path, next);
        });
  }

  private boolean create(Path path, byte[] record) throws IOException {
    byte[] first = new Page(0, ByteBuffer.wrap(record)).toBytes();
    try {
      return PrivateFiles.create(path, Arrays.copyOf(first, 2 * PAGE_BYTES));
    } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
      // Gramine has none. An empty file holds no record, and its lock decides between rivals.
      LockedFile.createEmpty(path);
      return LockedFile.use(path, true, patience, file -> replace(path, file, NONE, record))
          .orElse(false);
    }
  }

  private boolean replace(Path path, RandomAccessFile file, byte[] expected, byte[] next)
      throws IOException {
    Page newest = newest(path, file);
    if (!Arrays.equals(newest.record(), expected)) {
      return false;
    }
    if (next.length == 0) {
      delete(path);
      return true;
    }
    Page page = new Page(newest.sequence() + 1, ByteBuffer.wrap(next));
    file.seek(page.sequence() % 2 * PAGE_BYTES);
    file.write(page.toBytes());
    // The file's creator may have died before it synced the name.
    if (page.sequence() == 1) {
      PrivateFiles.sync(folder);
    }
    return true;
  }

  @Override
  public void audit(Slot slot, AuditEvent event) {
    event.appendTo(folder, slot);
  }

  @Override
  public void repair(Slot slot) {
    Path path = pathOf(slot);
    LockedFile.Use<Path> deleteIfDamaged =
        file -> {
          if (newestValid(file).isEmpty()) {
            delete(path);
          }
          return path;
        };
    attempt(() -> LockedFile.use(path, true, patience, deleteIfDamaged));
  }

  private Path pathOf(Slot slot) {
    return folder.resolve(slot.digest());
  }

  private void delete(Path path) throws IOException {
    Files.delete(path);
    PrivateFiles.sync(folder);
  }

  private void requireFolder(boolean fileIsMissing) throws IOException {
    if (fileIsMissing && !Files.isDirectory(folder)) {
      throw new NoSuchFileException(folder.toString());
    }
  }

  private static Page newest(Path path, RandomAccessFile file) throws IOException {
    // Opening a file for writing brings it back, empty, if it was deleted in that instant.
    if (file.length() == 0) {
      return Page.ABSENT;
    }
    return newestValid(file)
        .orElseThrow(
            () ->
                new ShieldException(
                    Reason.DAMAGED,
                    "The anchor's file %s is damaged; if you trust the database as it is, run 'shield anchor accept', or 'shield backend accept' for a guarded store"
                        .formatted(Printable.of(path))));
  }

  private static Optional<Page> newestValid(RandomAccessFile file) throws IOException {
    ByteBuffer pages = ByteBuffer.allocate(2 * PAGE_BYTES);
    file.readFully(pages.array(), 0, (int) Math.min(file.length(), pages.capacity()));
    Optional<Page> first = Page.parse(pages.slice(0, PAGE_BYTES));
    return Page.parse(pages.slice(PAGE_BYTES, PAGE_BYTES))
        .filter(second -> first.isEmpty() || second.sequence() > first.get().sequence())
        .or(() -> first);
  }

  private <T> T attempt(Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.UNAVAILABLE,
          "The anchor in %s is unavailable: %s"
              .formatted(Printable.of(folder), IoErrors.describe(e)),
          e);
    }
  }
}
