package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.shieldkv.hadoop.internal.pins.CheckedFile;
import org.shieldkv.hadoop.internal.pins.LruCache;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.ClaimedLength;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the length of a file's content, nearly always without a key. Thread-safe. */
public final class ContentLengths {
  private static final int MAX_REMEMBERED = 100_000;
  private static final Logger LOG = LoggerFactory.getLogger(ContentLengths.class);

  /** A closed file on HDFS, under any name. */
  private record Version(long fileId, long modified, long size) {}

  private final LruCache<Version, Long> remembered = new LruCache<>(MAX_REMEMBERED);

  /** Whether {@link #of} would have to open it. */
  public static boolean isCostly(CheckedFile found) {
    return found.status().isFile()
        && found.status().getLen() > 0
        && !FileNames.isWriteOnce(found.status().getPath())
        && closedLength(found).isEmpty();
  }

  /**
   * It never fails, or one bad file would make its folder unusable. A file that cannot be measured
   * gets a length above zero, since HBase passes over empty files, and fails when it is read.
   */
  public long of(Mount mount, CheckedFile found) {
    FileStatus stored = found.status();
    if (stored.isDirectory()) {
      return stored.getLen();
    }
    OptionalLong closed = closedLength(found);
    if (closed.isPresent()) {
      return closed.getAsLong();
    }
    if (found.pins().size() == 1 && found.pins().get(0).kind() == Pin.Kind.OPEN_FILE) {
      return Math.max(found.pins().get(0).length(), claimed(mount, stored));
    }
    long claimed = claimed(mount, stored);
    // What a crash has left unfinished reads as empty, and an emptied file does not.
    boolean isDoubtful = found.isPinned() && (claimed == 0 || !found.pins().isEmpty());
    return isDoubtful ? opened(mount, stored.getPath()) : claimed;
  }

  private static OptionalLong closedLength(CheckedFile found) {
    return found.pins().size() == 1 && found.pins().get(0).kind() == Pin.Kind.CLOSED_FILE
        ? OptionalLong.of(found.pins().get(0).length())
        : OptionalLong.empty();
  }

  private long claimed(Mount mount, FileStatus stored) {
    long size = stored.getLen();
    if (FileNames.isWriteOnce(stored.getPath()) && !mount.settings().readsPlaintext()) {
      long length = ClaimedLength.ofChunked(size).orElse(size);
      return size == 0 && isUnfinishedRecovery(stored.getPath())
          ? 0
          : confirmed(length, mount, stored.getPath());
    }
    try {
      return size == 0 ? 0 : recall(mount, stored);
    } catch (IOException e) {
      LOG.debug("{} is listed with its stored size", Printable.of(stored.getPath()), e);
      return size;
    }
  }

  private static long opened(Mount mount, Path file) {
    try {
      // After a crash, asking its DataNode takes minutes.
      if (mount.isBeingWritten(file)) {
        return 0;
      }
      try (ContentStream in = ContentStream.open(mount, file, false)) {
        return in.length();
      }
    } catch (IOException e) {
      return 1;
    }
  }

  /** HBase deletes an empty file unread, and only the key tells one from a damaged file. */
  private static long confirmed(long claimed, Mount mount, Path file) {
    if (claimed > 0) {
      return claimed;
    }
    try {
      if (FileNames.isWriteOnce(file) && mount.isBeingWritten(file)) {
        // It cannot be read yet, and trying would be counted as damage.
        return 1;
      }
      try (InputStream in = ContentStream.open(mount, file, false)) {
        return in.read() < 0 ? 0 : 1;
      }
    } catch (IOException e) {
      return 1;
    }
  }

  /** What a crash leaves while a log is split into HFiles. The log is then split again. */
  private static boolean isUnfinishedRecovery(Path file) {
    return file.getParent().getName().equals("recovered.hfiles");
  }

  private long recall(Mount mount, FileStatus stored) throws IOException {
    if (!(stored instanceof HdfsFileStatus hdfs)) {
      return measure(mount, stored.getPath());
    }
    Version version = new Version(hdfs.getFileId(), stored.getModificationTime(), stored.getLen());
    Long known = remembered.get(version);
    if (known != null) {
      return known;
    }
    if (mount.isBeingWritten(stored.getPath())) {
      // Like HDFS, it counts no unfinished block. After a crash, asking its DataNode takes minutes.
      return stored.getLen() < stored.getBlockSize() ? 0 : measure(mount, stored.getPath());
    }
    long length = measure(mount, stored.getPath());
    remembered.put(version, length);
    return length;
  }

  private static long measure(Mount mount, Path path) throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), path)) {
      Classification found = file.classify().orElse(null);
      if (found == null) {
        return 0;
      }
      if (found.header().isEmpty()) {
        return file.size();
      }
      long claimed =
          found.header().get().layout() == Layout.LOG
              ? ClaimedLength.ofLog(file)
              : ClaimedLength.ofChunked(file.size()).orElse(file.size());
      return confirmed(claimed, mount, path);
    }
  }
}
