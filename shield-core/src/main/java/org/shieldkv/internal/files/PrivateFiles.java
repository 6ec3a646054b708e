package org.shieldkv.internal.files;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.shieldkv.internal.crypto.Entropy;

/** Writes whole files, for their owner only, so that no reader sees a part of one. */
public final class PrivateFiles {
  public static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY = mode("rw-------");

  /** Changes a temporary file that has its content, before it is synced. */
  public interface Preparation {
    void apply(Path temporary) throws IOException;
  }

  private PrivateFiles() {}

  /** Durably creates {@code file}, and returns false if it exists. */
  public static boolean create(Path file, byte[] content) throws IOException {
    Path temporary = writeBeside(file, content, true, written -> {});
    boolean created = true;
    try {
      // Unlike rename(2), link(2) never replaces.
      Files.createLink(file, temporary);
    } catch (FileAlreadyExistsException e) {
      created = false;
    } finally {
      Files.deleteIfExists(temporary);
    }
    // Also for a rival's file, which the caller is about to rely on.
    sync(folderOf(file));
    return created;
  }

  /** Creates or replaces {@code file}. Unless it is {@code durable}, a power cut may damage it. */
  public static void replace(Path file, byte[] content, boolean durable) throws IOException {
    Path temporary = writeBeside(file, content, durable, written -> {});
    try {
      Files.move(temporary, file, ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(temporary);
      throw e;
    }
    if (durable) {
      sync(folderOf(file));
    }
  }

  /** A new name for the next content of {@code file}. */
  public static Path temporaryFor(Path file) {
    String suffix = HexFormat.of().formatHex(Entropy.bytes(8));
    return file.resolveSibling("." + file.getFileName() + "." + suffix + ".tmp");
  }

  public static boolean isTemporary(Path file) {
    return file.getFileName().toString().matches("\\..*\\.[0-9a-f]{16}\\.tmp");
  }

  /** Durably creates {@code folder} and its parents, as far as they are missing. */
  public static void createFolders(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    createFolders(folderOf(folder));
    try {
      Files.createDirectory(folder, mode("rwx------"));
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(folder)) {
        throw e;
      }
    }
    sync(folderOf(folder));
  }

  /** What {@code folder} holds; nothing if it is missing. */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /** Syncs a file or a folder. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }

  public static Path folderOf(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }

  /** Returns a new temporary file with the next content of {@code file}, or leaves none. */
  public static Path writeBeside(
      Path file, byte[] content, boolean durable, Preparation preparation) throws IOException {
    createFolders(folderOf(file));
    Path temporary = temporaryFor(file);
    FileChannel channel = FileChannel.open(temporary, Set.of(CREATE_NEW, WRITE), OWNER_ONLY);
    try (channel) {
      for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
        channel.write(rest);
      }
      preparation.apply(temporary);
      if (durable) {
        channel.force(true);
      }
      return temporary;
    } catch (IOException e) {
      Files.deleteIfExists(temporary);
      throw e;
    }
  }

  private static FileAttribute<Set<PosixFilePermission>> mode(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }
}
