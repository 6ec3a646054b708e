package org.shieldkv.hadoop.internal.pins;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.FileName;
import org.shieldkv.internal.format.InMemoryFile;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeySource;

/**
 * The file system under a mount, with the small encrypted files that pins are kept in.
 *
 * @param keys opens the key source on first use
 * @param isInServer says whether a master or a region server runs in this process
 */
public record PinStorage(
    FileSystem fs,
    ShieldSettings settings,
    CallableRaisingIOE<KeySource> keys,
    Inspector inspector,
    BooleanSupplier isInServer) {
  /** How the names of those small files start. {@code shield://} does not show them. */
  private static final String HIDDEN = ".shield-";

  static final String MARK = HIDDEN + "root";
  public static final String LIST = HIDDEN + "list-";
  static final String VOUCHER = HIDDEN + "pin-";
  public static final String TEMPORARY = HIDDEN + "tmp";

  /** After so long, whoever began a change is taken to have crashed. */
  static final Duration ABANDONED = Duration.ofMinutes(10);

  /** A list of a million names, which is HDFS's limit for a folder, has about half of this. */
  private static final int MAX_FILE_BYTES = 256 << 20;

  private static final String CONDITIONAL_PUT = "fs.option.create.conditional.overwrite";
  private static final FsPermission READABLE = FsPermission.createImmutable((short) 0644);

  /** Looks inside files, for the lists. */
  public interface Inspector {
    /** Returns a pin of the file as it is now, or throws unless the file is as {@code expected}. */
    Pin inspect(Path file, ExpectedPins expected) throws IOException;
  }

  /** What a small file holds. They are stored by their order. */
  enum Kind {
    MARK,
    LIST,
    VOUCHER
  }

  /** A small file, which proves that it belongs somewhere by its token. */
  record SmallFile<T>(Token token, T content) {}

  public static boolean isHidden(Path path) {
    return Stream.of(MARK, LIST, VOUCHER, TEMPORARY).anyMatch(path.getName()::startsWith);
  }

  public static Path temporaryBeside(Path path) {
    return new Path(path.getParent(), TEMPORARY + "-" + UUID.randomUUID());
  }

  /** On HDFS, a path that follows the file wherever it is moved, and ends with it. */
  public static Path lastingPath(FileStatus file) {
    // A file in a snapshot has the id of the live one.
    return file instanceof HdfsFileStatus hdfs && !file.getPath().toString().contains("/.snapshot/")
        ? new Path(file.getPath(), "/.reserved/.inodes/" + hdfs.getFileId())
        : file.getPath();
  }

  static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Hadoop would take a colon in {@code name} for a scheme. */
  public static Path child(Path folder, String name) {
    return new Path(folder, new Path(null, null, "./" + name));
  }

  public static boolean contains(Path folder, Path path) {
    return (path.toUri().getPath() + "/")
        .startsWith(folder.isRoot() ? "/" : folder.toUri().getPath() + "/");
  }

  static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting to write a list");
    }
  }

  Optional<FileStatus> stat(Path path) throws IOException {
    try {
      return Optional.of(fs.getFileStatus(path));
    } catch (FileNotFoundException | ParentNotDirectoryException e) {
      return Optional.empty();
    }
  }

  /** The hidden names in a folder, at one instant. */
  List<String> hiddenIn(Path folder) throws IOException {
    if (fs instanceof RawLocalFileSystem local) {
      String[] names = local.pathToFile(folder).list((parent, name) -> name.startsWith(HIDDEN));
      if (names != null) {
        return List.of(names);
      }
    }
    List<String> names = new ArrayList<>();
    for (RemoteIterator<FileStatus> all = fs.listStatusIterator(folder); all.hasNext(); ) {
      String name = all.next().getPath().getName();
      if (name.startsWith(HIDDEN)) {
        names.add(name);
      } else if (fs instanceof DistributedFileSystem && name.compareTo(HIDDEN) > 0) {
        break; // It lists in order, and a table may have many regions.
      }
    }
    return names;
  }

  /** It does not bring back a parent that has just been moved or deleted, and so has no list. */
  void makeFolder(Path folder, FsPermission permission) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      hdfs.mkdir(folder, permission);
    } else if (!fs.getFileStatus(folder.getParent()).isDirectory()
        || !fs.mkdirs(folder, permission)) {
      throw new IOException("Cannot create " + Printable.of(folder));
    }
  }

  /** Deletes what a crash has left. */
  void deleteIfAbandoned(Path path) throws IOException {
    if (stat(path).filter(found -> isAbandoned(found.getModificationTime())).isPresent()) {
      fs.delete(path, true);
    }
  }

  static boolean isAbandoned(long sinceMillis) {
    return System.currentTimeMillis() - sinceMillis > ABANDONED.toMillis();
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  <T> SmallFile<T> read(Path path, Kind kind, Function<ByteBuffer, T> parser) throws IOException {
    PositionedInput input = InMemoryFile.inputOf(fetch(path));
    FileName name = new FileName(path.toString(), false);
    try (ShieldFile file = ShieldFile.open(input, name, settings.store(), keys.apply())) {
      ByteBuffer content = ByteBuffer.wrap(file.newInputStream().readAllBytes());
      FileHeader header = file.header().orElseThrow();
      if (header.layout() == Layout.CHUNKED
          && header.inheritsToken()
          && content.get() == kind.ordinal()) {
        return new SmallFile<>(
            file.token().orElseThrow(), parser.apply(content.order(ByteOrder.LITTLE_ENDIAN)));
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException otherContent) {
      // Reported below.
    }
    throw ExpectedPins.mismatch(path, "is another file than its name says");
  }

  /** Makes a whole, durable file appear under a name that is free, or returns false. */
  boolean publish(Path path, Kind kind, Token token, ByteBuffer content) throws IOException {
    byte[] bytes = encrypt(path, kind, token, content);
    if (fs.hasPathCapability(path, CONDITIONAL_PUT)) {
      return put(path, bytes);
    }
    Path temporary = write(temporaryBeside(path), bytes);
    boolean moved = false;
    try {
      if (fs instanceof RawLocalFileSystem local) {
        return link(local.pathToFile(temporary), local.pathToFile(path));
      }
      moved = fs.rename(temporary, path);
      return moved;
    } finally {
      if (!moved) {
        fs.delete(temporary, false);
      }
    }
  }

  /** Like {@link #publish}, but it replaces any file of that name in one step. */
  void replace(Path path, Kind kind, Token token, ByteBuffer content) throws IOException {
    byte[] bytes = encrypt(path, kind, token, content);
    if (fs instanceof RawLocalFileSystem local) {
      fs.rename(write(temporaryBeside(path), bytes), path);
      PrivateFiles.sync(local.pathToFile(path.getParent()).toPath());
    } else if (fs.hasPathCapability(path, CONDITIONAL_PUT)) {
      try (OutputStream out = fs.create(path)) {
        out.write(bytes);
      }
    } else {
      FileUtil.rename(fs, write(temporaryBeside(path), bytes), path, Options.Rename.OVERWRITE);
    }
  }

  /** HDFS frees a file that is deleted or replaced even while it is being read. */
  private byte[] fetch(Path path) throws IOException {
    try {
      return fetchOnce(path);
    } catch (FileNotFoundException | InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      return fetchOnce(path);
    }
  }

  private byte[] fetchOnce(Path path) throws IOException {
    try (InputStream in = fs.open(path)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
      if (bytes.length == MAX_FILE_BYTES) {
        throw ExpectedPins.mismatch(path, "is larger than any list");
      }
      return bytes;
    }
  }

  private Path write(Path path, byte[] bytes) throws IOException {
    EnumSet<CreateFlag> flags =
        EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK, CreateFlag.SHOULD_REPLICATE);
    short replication = fs.getDefaultReplication(path);
    try (FSDataOutputStream out =
        fs.createNonRecursive(
            path, READABLE, flags, 4096, replication, fs.getDefaultBlockSize(path), null)) {
      out.write(bytes);
      if (fs instanceof RawLocalFileSystem) {
        out.hsync();
      }
    }
    // Whoever may enter the folder needs it, and it is encrypted.
    if (!READABLE.applyUMask(FsPermission.getUMask(fs.getConf())).equals(READABLE)) {
      fs.setPermission(path, READABLE);
    }
    return path;
  }

  /** An object store cannot rename atomically, but an object appears whole. */
  private boolean put(Path path, byte[] bytes) throws IOException {
    FSDataOutputStreamBuilder<?, ?> file = fs.createFile(path);
    try (OutputStream out = file.overwrite(true).must(CONDITIONAL_PUT, true).build()) {
      out.write(bytes);
    } catch (IOException e) {
      // The store has no one error for a lost race, and our own put may have got through.
      if (stat(path).isEmpty()) {
        throw e;
      }
      return Arrays.equals(fetch(path), bytes);
    }
    return true;
  }

  /** Unlike rename(2), link(2) never replaces. */
  private static boolean link(File source, File target) throws IOException {
    try {
      Files.createLink(target.toPath(), source.toPath());
      PrivateFiles.sync(target.getParentFile().toPath());
      return true;
    } catch (java.nio.file.FileAlreadyExistsException | NoSuchFileException e) {
      return false;
    }
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  private byte[] encrypt(Path path, Kind kind, Token token, ByteBuffer content) throws IOException {
    InMemoryFile bytes = new InMemoryFile();
    NewFile file =
        new NewFile(
            path.toString(),
            settings.store(),
            settings.cipher(),
            Optional.empty(),
            Optional.of(token));
    try (ChunkedWriter writer = ChunkedWriter.create(bytes, file, keys.apply())) {
      writer.append(new byte[] {(byte) kind.ordinal()}, 0, 1);
      writer.append(content.array(), content.arrayOffset(), content.limit());
      writer.finish();
    }
    return bytes.toByteArray();
  }
}
