package org.shieldkv.server.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends decisions to a file, one JSON object on each line. It follows a file that is rotated.
 * Thread-safe.
 */
public final class AuditLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();
  private static final Duration ROTATION_CHECK = Duration.ofSeconds(1);
  private static final int NOISE_LINES_PER_SECOND = 20;

  private final Path file;

  // Not a channel, which an interrupt of any one thread would close.
  private @Nullable FileOutputStream out;
  private @Nullable Object inode;
  private long checkedAtNanos;
  private long noiseSecond;
  private int noiseLines;
  private long omitted;
  private boolean closed;
  private volatile @Nullable String problem;

  public AuditLog(Path file) {
    this.file = file;
  }

  /** Hands the lines to the system, or throws; what is not recorded must not be done. */
  public void record(List<AuditLine> decisions) {
    write(decisions, false);
  }

  /** Like {@link #record}, and waits for the disk. */
  public void recordDurably(AuditLine decision) {
    write(List.of(decision), true);
  }

  /**
   * Records a refusal that anyone can cause at any rate. Past a few in a second they are only
   * counted, and the next line has the count.
   */
  public synchronized void recordNoise(AuditLine decision) {
    long second = Instant.now().getEpochSecond();
    noiseLines = second == noiseSecond ? noiseLines + 1 : 1;
    noiseSecond = second;
    if (noiseLines > NOISE_LINES_PER_SECOND) {
      omitted++;
    } else {
      recordIfPossible(decision);
    }
  }

  /** For a refusal, which stands whether or not it is recorded. */
  public void recordIfPossible(AuditLine decision) {
    try {
      record(List.of(decision));
    } catch (ShieldException e) {
      LOG.debug("A refusal was not recorded", e);
    }
  }

  /** Why nothing can be recorded. It tries again, since no request may come to a sick server. */
  public Optional<String> problem() {
    if (problem != null) {
      recordIfPossible(new AuditLine().with("action", "resume"));
    }
    return Optional.ofNullable(problem);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      recordIfPossible(new AuditLine().with("action", "stop"));
    }
    closed = true;
    closeFile();
  }

  private synchronized void write(List<AuditLine> decisions, boolean durable) {
    StringBuilder lines = new StringBuilder();
    for (AuditLine decision : decisions) {
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("time", Instant.now().toString());
      fields.putAll(decision.fields());
      if (omitted > 0 && lines.isEmpty()) {
        fields.put("omitted", omitted);
      }
      GSON.toJson(fields, lines);
      lines.append('\n');
    }
    try {
      FileOutputStream current = currentFile();
      current.write(lines.toString().getBytes(UTF_8));
      // A pipe or a terminal cannot be synced.
      if (durable && Files.isRegularFile(file)) {
        current.getFD().sync();
      }
      omitted = 0;
      problem = null;
    } catch (IOException e) {
      closeFile();
      String message = "The audit log cannot be written: " + IoErrors.describe(e);
      if (problem == null && !closed) {
        LOG.warn("No key is served until this is mended: {}", message);
      }
      problem = message;
      throw new ShieldException(Reason.IO, message, e);
    }
  }

  private FileOutputStream currentFile() throws IOException {
    if (closed) {
      throw new IOException("the server is stopping");
    }
    if (out != null && System.nanoTime() - checkedAtNanos >= ROTATION_CHECK.toNanos()) {
      checkedAtNanos = System.nanoTime();
      if (!Objects.equals(inode, inodeNow())) {
        closeFile();
      }
    }
    if (out == null) {
      if (Files.notExists(file)) {
        // Not by a link, which Gramine lacks.
        PrivateFiles.createFolders(PrivateFiles.folderOf(file));
        FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PrivateFiles.OWNER_ONLY)
            .close();
        PrivateFiles.sync(PrivateFiles.folderOf(file));
      }
      inode = inodeNow();
      boolean torn = endsInsideALine();
      out = new FileOutputStream(file.toFile(), true);
      if (torn) {
        out.write('\n');
      }
    }
    return out;
  }

  /** A full disk or a crash can leave a part of a line, which must not spoil the next. */
  private boolean endsInsideALine() throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file) || Files.size(file) == 0) {
      return false;
    }
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      in.seek(in.length() - 1);
      return in.read() != '\n';
    }
  }

  private @Nullable Object inodeNow() throws IOException {
    try {
      return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private void closeFile() {
    try {
      if (out != null) {
        out.close();
      }
    } catch (IOException e) {
      LOG.debug("The audit log did not close", e);
    }
    out = null;
  }
}
