package org.shieldkv.rocksdb.internal.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.hadoop.HadoopLogin;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.slf4j.LoggerFactory;

/**
 * One Hadoop file system, with a client of our own, since others may close a shared one. It closes
 * when its last user lets go. Thread-safe.
 */
final class HadoopClient {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final Duration LEASE_POLL = Duration.ofMillis(100);
  private static final int POLLS_PER_RECOVERY = 40;
  private static final int MAX_LEASE_POLLS = 3000;

  private final FileSystem fs;
  private final HadoopLogin login;
  private final ScheduledThreadPoolExecutor timer;
  private final AtomicInteger users = new AtomicInteger(1);

  private HadoopClient(FileSystem fs, HadoopLogin login) {
    this.fs = fs;
    this.login = login;
    timer =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread thread = new Thread(task, "shield-writer-lock");
              thread.setDaemon(true);
              return thread;
            });
    timer.setRemoveOnCancelPolicy(true);
  }

  /** The caller is its first user. */
  static HadoopClient connect(URI uri, Configuration configuration, HadoopLogin login)
      throws IOException {
    FileSystem fs;
    try {
      fs = login.run(() -> FileSystem.newInstance(uri, configuration));
    } catch (UnsupportedFileSystemException | IllegalArgumentException e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Hadoop does not know %s (%s); check it, and the Hadoop configuration"
              .formatted(Printable.of(uri), IoErrors.firstLine(e)),
          e);
    }
    if (fs.getChildFileSystems() != null) {
      fs.close();
      throw FileErrors.unsupported(
          uri, "stands for other file systems, whose leases it hides; name the real one");
    }
    return new HadoopClient(fs, login);
  }

  FileSystem fs() {
    return fs;
  }

  ScheduledExecutorService timer() {
    return timer;
  }

  /** Whether files keep their identity, open ones too, when they are renamed. */
  boolean isHdfs() {
    return fs instanceof DistributedFileSystem;
  }

  /** Runs as the application's user. The methods below are called inside one of these two. */
  <T> T ask(Object subject, HadoopCalls.Operation<T> operation) throws IOException {
    return HadoopCalls.uninterrupted(subject, () -> login.run(operation::run));
  }

  void run(Object subject, HadoopCalls.Action action) throws IOException {
    ask(subject, HadoopCalls.asOperation(action));
  }

  /** Its folder must exist. */
  FSDataOutputStream create(Path path) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      // hsync covers only the last block, and does nothing on an erasure-coded file.
      return hdfs.createFile(path).overwrite(true).syncBlock().replicate().build();
    }
    fs.getFileStatus(path.getParent());
    FSDataOutputStream out = fs.create(path, true, BUFFER_BYTES);
    if (!out.hasCapability(StreamCapabilities.HSYNC)) {
      out.close();
      fs.delete(path, false);
      throw FileErrors.unsupported(
          path, "is on a file system that cannot sync, where a crash would lose data");
    }
    return out;
  }

  /** One that follows the file through renames, and never leads to another file of its name. */
  static Path lastingPath(FileStatus file) {
    // A file in a snapshot has the id of the live one.
    return file instanceof HdfsFileStatus hdfs && !file.getPath().toString().contains("/.snapshot/")
        ? new Path(file.getPath(), "/.reserved/.inodes/" + hdfs.getFileId())
        : file.getPath();
  }

  /** On HDFS it is atomic. The folder of {@code to} must exist. */
  void rename(Path from, Path to) throws IOException {
    FileUtil.rename(fs, from, to, Rename.OVERWRITE);
  }

  /** Empty if the folder is missing. */
  List<Path> children(Path folder) throws IOException {
    try {
      return List.of(fs.listStatus(folder)).stream().map(FileStatus::getPath).toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Takes the files from whoever has them open for writing, and waits until they are closed. */
  void recoverLeases(List<Path> files) throws IOException {
    if (!(fs instanceof LeaseRecoverable leases)) {
      return;
    }
    List<Path> open = new ArrayList<>(files);
    for (int poll = 0; !open.isEmpty(); poll++) {
      if (poll == MAX_LEASE_POLLS) {
        throw new IOException(
            "the lease of %s was not recovered in five minutes; check its DataNodes"
                .formatted(open.get(0).getName()));
      }
      if (poll > 0) {
        HadoopCalls.pause(LEASE_POLL);
      }
      for (Path file : List.copyOf(open)) {
        if (poll % POLLS_PER_RECOVERY == 0
            ? leases.recoverLease(file)
            : leases.isFileClosed(file)) {
          open.remove(file);
        }
      }
    }
  }

  /** Adds a user, who must {@link #release} it. */
  HadoopClient retain() {
    if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw new ShieldException(Reason.CLOSED, "The ShieldEnv is closed; open another");
    }
    return this;
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      timer.shutdown();
      try {
        run(fs.getUri(), fs::close);
      } catch (IOException e) {
        LoggerFactory.getLogger(HadoopClient.class)
            .warn("Hadoop's client did not close: {}", e.getMessage());
      }
    }
  }
}
