package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.shieldkv.internal.format.ClaimedLength;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the length of a file's content, nearly always without a key. Thread-safe. */
public final class Lengths {
  private static final int MAX_REMEMBERED = 100_000;
  private static final Logger LOG = LoggerFactory.getLogger(Lengths.class);

  /** A closed file on HDFS, under any name. */
  private record Version(long fileId, long modified, long size) {}

  private final Map<Version, Long> remembered = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * It never fails, or one bad file would make its folder unusable. A file that cannot be measured
   * gets a length above zero, since HBase passes over empty files, and fails when it is read.
   */
  public long of(Mount mount, FileStatus stored) {
    long size = stored.getLen();
    boolean migrating = mount.settings().readsPlaintext();
    if (stored.isDirectory()) {
      return size;
    }
    if (FileNames.isWriteOnce(stored.getPath()) && !migrating) {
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
    synchronized (remembered) {
      Long length = remembered.get(version);
      if (length != null) {
        return length;
      }
    }
    if (mount.isBeingWritten(stored.getPath())) {
      // Like HDFS, it counts no unfinished block. After a crash, asking its DataNode takes minutes.
      return stored.getLen() < stored.getBlockSize() ? 0 : measure(mount, stored.getPath());
    }
    long length = measure(mount, stored.getPath());
    synchronized (remembered) {
      remembered.put(version, length);
      if (remembered.size() > MAX_REMEMBERED) {
        remembered.remove(remembered.keySet().iterator().next());
      }
    }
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
