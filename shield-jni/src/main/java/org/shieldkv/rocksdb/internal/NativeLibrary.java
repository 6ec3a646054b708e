package org.shieldkv.rocksdb.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Env;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/**
 * Loads SHIELD's native library and binds it to the RocksDB inside stock RocksJava.
 *
 * <p>The library uses RocksDB's C++ classes, whose layout changes between versions, so everything
 * that could make the two disagree is checked before either is used.
 */
public final class NativeLibrary {
  private static final String ROCKSDB_VERSION = "11.8.1";
  private static final String ROCKSJAVA = "rocksdbjni";
  private static final String FILE = "libshieldjni.so";

  /** The bytes of a library. */
  interface Content {
    InputStream open() throws IOException;
  }

  /** The system property that names a folder which {@link #unpackInto} has filled. */
  public static final String UNPACKED = "org.shieldkv.native.unpacked";

  // The name that the library asks the dynamic loader for; see CMakeLists.txt.
  private static final String ROCKSJAVA_FILE = "librocksdbjni.so";

  private static boolean loaded;

  private NativeLibrary() {}

  /** Does nothing after the first success. With a null {@code folder}, uses RocksJava's own. */
  public static synchronized void load(@Nullable Path folder) {
    if (!loaded) {
      String unpacked = System.getProperty(UNPACKED);
      if (unpacked == null) {
        loadPlugIn(() -> findResource().openStream(), folder);
      } else {
        RocksDB.loadLibrary();
        System.load(Path.of(unpacked, FILE).toString());
      }
      loaded = true;
    }
    if (NativeEngine.defaultEnv() != Env.getDefault().getNativeHandle()) {
      throw unsupported(
          "Another copy of RocksDB in this process hides RocksJava's; remove it from LD_PRELOAD, or"
              + " from whatever loads it globally",
          null);
    }
  }

  /**
   * Copies both libraries for a JVM that can neither unpack nor link files, as under Gramine. It
   * needs this folder as its {@code java.library.path} and as {@link #UNPACKED}.
   */
  public static void unpackInto(Path folder) throws IOException {
    load(null);
    try (InputStream bytes = findResource().openStream()) {
      Files.copy(bytes, folder.resolve(FILE));
    }
    Files.copy(locateRocksJava(), folder.resolve(ROCKSJAVA_FILE));
  }

  /** Loads a library that is linked as {@code add_plug_in} in CMakeLists.txt links it. */
  static synchronized void loadPlugIn(Content content, @Nullable Path folder) {
    String parent = folder != null ? folder.toString() : defaultFolder();
    try (InputStream bytes = content.open()) {
      unpackAndLoad(bytes, Path.of(parent));
    } catch (IOException | InvalidPathException e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The native library cannot be unpacked into "
              + Printable.of(parent)
              + " ("
              + e.getClass().getSimpleName()
              + "); set shield.native.dir to a folder that this user can write to",
          e);
    } catch (ShieldException e) {
      throw e;
    } catch (LinkageError | RuntimeException e) {
      throw unsupported(
          "The native libraries do not load here ("
              + e
              + "); SHIELD needs the stock org.rocksdb:rocksdbjni:"
              + ROCKSDB_VERSION
              + ", and a glibc and libstdc++ at least as new as those that it was built with",
          e);
    }
  }

  private static String defaultFolder() {
    return Objects.requireNonNullElse(
        System.getenv("ROCKSDB_SHAREDLIB_DIR"), System.getProperty("java.io.tmpdir", "/tmp"));
  }

  private static void unpackAndLoad(InputStream bytes, Path parent) throws IOException {
    Path folder = newPrivateFolder(parent);
    Path library = folder.resolve(FILE);
    Path link = folder.resolve(ROCKSJAVA_FILE);
    try {
      Files.copy(bytes, library);
      requireExecutable(library, parent);
      loadRocksJava(parent);
      Files.createSymbolicLink(link, locateRocksJava());
      System.load(library.toString());
    } finally {
      // A loaded library needs its file no more, and a killed process then leaves nothing behind.
      Files.deleteIfExists(link);
      Files.deleteIfExists(library);
      Files.deleteIfExists(folder);
    }
  }

  private static URL findResource() throws IOException {
    String system = System.getProperty("os.name", "");
    String processor = System.getProperty("os.arch", "").replace("amd64", "x86_64");
    URL resource =
        NativeLibrary.class.getResource(
            "linux-" + processor + "/rocksdb-" + ROCKSDB_VERSION + "/" + FILE);
    if (!system.equals("Linux") || resource == null) {
      throw unsupported(
          "This SHIELD has no native library for "
              + system
              + " on "
              + processor
              + "; run it on Linux, in a container if need be, and build it on that processor",
          null);
    }
    if (LoadedLibraries.has("ld-musl")) {
      throw unsupported("SHIELD needs glibc, not musl; use a Debian or Red Hat base image", null);
    }
    return resource;
  }

  /** Only this user can enter it, so nobody else can swap a library before it is loaded. */
  private static Path newPrivateFolder(Path parent) throws IOException {
    if (!Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    return Files.createTempDirectory(parent, "shield-").toAbsolutePath();
  }

  // Checked first, because RocksJava's loader cannot be tried again after it has failed.
  private static void requireExecutable(Path library, Path parent) throws IOException {
    Files.setPosixFilePermissions(library, PosixFilePermissions.fromString("r-x------"));
    if (!Files.isExecutable(library)) {
      throw new ShieldException(
          Reason.SETTINGS,
          Printable.of(parent)
              + " is mounted noexec, so native libraries cannot load from it; set"
              + " shield.native.dir to a folder that allows execution");
    }
  }

  private static void loadRocksJava(Path parent) throws IOException {
    if (!LoadedLibraries.has(ROCKSJAVA)) {
      // This copy stays until exit, as RocksJava's own does: other class loaders may link to it.
      Path folder = newPrivateFolder(parent);
      folder.toFile().deleteOnExit();
      NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
    }
    RocksDB.loadLibrary();
    String version = String.valueOf(RocksDB.rocksdbVersion());
    if (!version.equals(ROCKSDB_VERSION)) {
      throw unsupported(
          "SHIELD is built for RocksJava "
              + ROCKSDB_VERSION
              + ", but the class path has "
              + version
              + "; depend on org.rocksdb:rocksdbjni:"
              + ROCKSDB_VERSION,
          null);
    }
  }

  private static Path locateRocksJava() throws IOException {
    return LoadedLibraries.makerOf(Env.getDefault().getNativeHandle(), ROCKSJAVA)
        .map(Path::of)
        .filter(Files::exists)
        .orElseThrow(
            () ->
                unsupported(
                    "The file that RocksJava was loaded from is gone; open the ShieldEnv before"
                        + " anything else uses RocksJava, or keep cleaners out of its folder",
                    null));
  }

  private static ShieldException unsupported(String message, @Nullable Throwable cause) {
    return new ShieldException(Reason.UNSUPPORTED, message, cause);
  }
}
