package org.shieldkv.enclave.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.settings.AnchorLocation;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.NativeLibrary;

/**
 * A folder from which Gramine runs the store role; {@code docs/guides/enclave.md} says what it
 * holds.
 */
public final class Image {
  private static final String NAME = "shield";
  private static final String SETTINGS = "conf/shield.properties";
  private static final String MANIFEST = NAME + ".manifest";
  private static final String TEMPLATE = MANIFEST + ".template";
  private static final String SIGNATURE = NAME + ".sig";
  private static final int MEASUREMENT_AT = 960;
  private static final long GIB = 1L << 30;
  private static final Pattern LIBRARY = Pattern.compile("(?m)^\\s+(?:\\S+ => )?(/\\S+) \\(0x");

  /**
   * How to build.
   *
   * @param gibibytes the enclave's size, a power of two, of which a quarter is the JVM's heap
   * @param signingKey for {@code gramine-sgx-sign}, in place of its default
   */
  public record Recipe(
      Path settings, List<Path> classPath, boolean sgx, int gibibytes, @Nullable Path signingKey) {}

  private final Path folder;

  public Image(Path folder) {
    this.folder = folder.toAbsolutePath().normalize();
  }

  public static List<Path> ownClassPath() {
    return Stream.of(System.getProperty("java.class.path").split(":", -1))
        .filter(entry -> !entry.isEmpty())
        .map(Path::of)
        .toList();
  }

  /** Fills a new folder. One that fails is removed. */
  public void build(Recipe recipe) throws IOException {
    if (recipe.gibibytes() < 2 || Integer.bitCount(recipe.gibibytes()) != 1) {
      throw new ShieldException(Reason.ARGUMENT, "An enclave's size is a power of two, from 2 GiB");
    }
    ImageSettings settings = new ImageSettings(recipe.settings(), recipe.sgx());
    if (!PrivateFiles.list(folder).isEmpty()) {
      throw new ShieldException(
          Reason.CONFLICT,
          Printable.of(folder)
              + " is not empty; name a new folder, since only the old build can export its secrets");
    }
    settings.requireApartFrom("The image in", folder);
    settings.requireApartFrom("The JDK in", javaHome());
    for (Path libraries : gramineLibraries()) {
      settings.requireNoneAround("Gramine in", libraries);
    }
    try {
      writeContent(settings, recipe);
      writeManifest(settings, recipe);
    } catch (IOException | RuntimeException e) {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder);
      }
      throw e;
    }
  }

  /** The MRENCLAVE of an image for SGX. */
  public Optional<String> measurement() throws IOException {
    Path file = folder.resolve(SIGNATURE);
    return Files.exists(file)
        ? Optional.of(
            HexFormat.of()
                .formatHex(Files.readAllBytes(file), MEASUREMENT_AT, MEASUREMENT_AT + Sha256.BYTES))
        : Optional.empty();
  }

  /**
   * What runs it. Gramine's file locks hold only within one instance, so the host's is taken around
   * it, and the exit code is {@code busyCode} if another has the store.
   */
  public ProcessBuilder launcher(int busyCode) throws IOException {
    if (!Files.exists(folder.resolve(MANIFEST))) {
      throw new ShieldException(
          Reason.ARGUMENT,
          Printable.of(folder) + " holds no image; 'shield enclave build' makes one");
    }
    SettingValues values = SettingValues.of(ShieldSettings.load(folder.resolve(SETTINGS)));
    // Gramine mounts only what exists.
    Path data = values.require(Setting.SERVER_DIR, "The store role");
    PrivateFiles.createFolders(data);
    for (Optional<Path> other :
        List.of(
            values.get(Setting.SEALED),
            values.get(Setting.TRUSTED_DIR),
            values.get(Setting.VALUES).flatMap(StorageLocations::localPathOf))) {
      if (other.isPresent()) {
        PrivateFiles.createFolders(other.get());
      }
    }
    if (values.get(Setting.ANCHOR).orElse(null) instanceof AnchorLocation.InFolder anchor) {
      PrivateFiles.createFolders(anchor.folder());
    }
    if (values.get(Setting.AUDIT_FILE).filter(Files::notExists).isPresent()) {
      PrivateFiles.create(values.get(Setting.AUDIT_FILE).get(), new byte[0]);
    }
    return new ProcessBuilder(
            "flock",
            "--nonblock",
            "--no-fork",
            "--conflict-exit-code",
            Integer.toString(busyCode),
            data.resolve("enclave.lock").toString(),
            measurement().isPresent() ? "gramine-sgx" : "gramine-direct",
            NAME)
        .directory(folder.toFile());
  }

  private void writeContent(ImageSettings settings, Recipe recipe) throws IOException {
    for (String part : List.of("conf", "lib", "native", "system")) {
      Files.createDirectories(folder.resolve(part));
    }
    Files.writeString(folder.resolve(SETTINGS), settings.toText());
    Files.writeString(folder.resolve("conf/hosts"), "127.0.0.1 localhost\n");
    // Hadoop's login needs a user, and Gramine's is 0.
    Files.writeString(folder.resolve("conf/passwd"), "shield:x:0:0::/scratch:\n");
    for (Map.Entry<String, Path> copy : settings.copies.entrySet()) {
      Files.copy(copy.getValue(), folder.resolve("conf").resolve(copy.getKey()));
    }
    List<String> classPath = new ArrayList<>();
    for (Path entry : recipe.classPath().stream().filter(Files::exists).toList()) {
      String name =
          "lib/%03d-%s"
              .formatted(
                  classPath.size(), entry.getFileName().toString().replaceAll("[^\\w.-]", "_"));
      copyTree(entry, folder.resolve(name));
      classPath.add(ImageSettings.ROOT + "/" + name);
    }
    Files.writeString(
        folder.resolve("conf/jvm.options"),
        resource("jvm.options")
            .replace("HEAP", Long.toString(recipe.gibibytes() * GIB / 4))
            .replace("CLASSPATH", String.join(":", classPath)));
    NativeLibrary.unpackInto(folder.resolve("native"));
    copySystemLibraries();
  }

  /** Those that the JVM and RocksDB need, so that an upgrade of the host leaves the image whole. */
  private void copySystemLibraries() throws IOException {
    List<String> command = new ArrayList<>(List.of("ldd"));
    Stream.of("bin/java", "lib/server/libjvm.so", "lib/libzip.so")
        .forEach(file -> command.add(javaHome().resolve(file).toString()));
    PrivateFiles.list(folder.resolve("native")).forEach(file -> command.add(file.toString()));
    for (Matcher found = LIBRARY.matcher(run(command)); found.find(); ) {
      Path library = Path.of(found.group(1)).normalize();
      if (!library.startsWith(javaHome()) && !library.startsWith(folder)) {
        Files.copy(
            library,
            folder.resolve("system").resolve(library.getFileName()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  private void writeManifest(ImageSettings settings, Recipe recipe) throws IOException {
    Optional<Path> sealed =
        settings.values.get(Setting.SEALED).map(Path::normalize).filter(path -> recipe.sgx());
    Stream<Path> open =
        Stream.concat(settings.folders.stream(), settings.files.stream())
            .filter(path -> !sealed.equals(Optional.of(path)));
    Files.writeString(folder.resolve(TEMPLATE), resource(TEMPLATE));
    run(
        List.of(
            "gramine-manifest",
            "-Djava_home=" + quotable(javaHome()),
            "-Dhost="
                + open.map(path -> quotable(path) + (settings.folders.contains(path) ? "/" : ""))
                    .collect(joining("\n")),
            "-Dsealed=" + sealed.map(Image::quotable).orElse(""),
            "-Dsize=" + recipe.gibibytes() + "G",
            TEMPLATE,
            MANIFEST));
    if (recipe.sgx()) {
      List<String> sign = new ArrayList<>(List.of("gramine-sgx-sign", "--manifest", MANIFEST));
      sign.addAll(List.of("--output", MANIFEST + ".sgx"));
      if (recipe.signingKey() != null) {
        sign.addAll(List.of("--key", recipe.signingKey().toAbsolutePath().toString()));
      }
      run(sign);
    }
  }

  private String run(List<String> command) throws IOException {
    Process process;
    try {
      process =
          new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          command.get(0)
              + " cannot be run; install Gramine 1.9 or later, and put its tools on PATH",
          e);
    }
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new ShieldException(
          Reason.IO,
          command.get(0)
              + " failed: "
              + Printable.of(output.lines().reduce("", (earlier, last) -> last)));
    }
    return output;
  }

  private static String quotable(Path path) {
    if (path.toString().chars().anyMatch(c -> c == '"' || c == '\\' || Character.isISOControl(c))) {
      throw new ShieldException(
          Reason.SETTINGS,
          "A path in a manifest cannot have quotes or backslashes: " + Printable.of(path));
    }
    return path.toString();
  }

  private static void copyTree(Path from, Path to) throws IOException {
    if (Files.isDirectory(from)) {
      Files.createDirectory(to);
      for (Path child : PrivateFiles.list(from)) {
        copyTree(child, to.resolve(child.getFileName()));
      }
    } else {
      Files.copy(from, to);
    }
  }

  /** The folder beside that of Gramine's tools, below which is its measured C library. */
  private static List<Path> gramineLibraries() {
    return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(":", -1))
        .map(tools -> Path.of(tools).toAbsolutePath().normalize())
        .filter(tools -> Files.isExecutable(tools.resolve("gramine-manifest")))
        .map(tools -> tools.resolveSibling("lib"))
        .toList();
  }

  private static Path javaHome() {
    return Path.of(System.getProperty("java.home"));
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource(Image.class, name), UTF_8);
  }
}
