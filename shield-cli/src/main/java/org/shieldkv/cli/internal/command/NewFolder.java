package org.shieldkv.cli.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.Keyring;

/** A folder of secrets and settings that a command makes. It is removed again if that fails. */
public record NewFolder(Path path) {
  public static final String SETTINGS = "shield.properties";

  /** Fills the folder. */
  public interface Filling {
    void fill(NewFolder folder) throws IOException;
  }

  /** It refuses a path that exists, so it can never replace a key. */
  public static void make(Path path, Filling filling) throws IOException {
    Path parent =
        PrivateFiles.folderOf(FolderOptions.requireNamed(path).toAbsolutePath().normalize());
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      throw Failure.conflict(Printable.of(path) + " exists; name a new folder");
    }
    PrivateFiles.createFolders(parent);
    Files.createDirectory(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try {
      PrivateFiles.sync(parent);
      filling.fill(new NewFolder(path));
    } catch (IOException | RuntimeException e) {
      try (StorageFolder above = StorageFolder.open(parent, parent)) {
        above.deleteEntry(path.toAbsolutePath().normalize(), true);
      } catch (IOException second) {
        e.addSuppressed(second);
      }
      throw e;
    }
  }

  public NewFolder child(String name) {
    return new NewFolder(path.resolve(name));
  }

  public Path write(String name, byte[] content) throws IOException {
    PrivateFiles.create(path.resolve(name), content);
    return path.resolve(name);
  }

  /** Each line is {@code NAME=VALUE} or a comment. */
  public ShieldSettings writeSettings(List<String> lines) throws IOException {
    return ShieldSettings.load(write(SETTINGS, (String.join("\n", lines) + "\n").getBytes(UTF_8)));
  }

  /** Makes a random passphrase and a keyring, and settings that name them before {@code more}. */
  public ShieldSettings writeKeyringAndSettings(List<String> more) throws IOException {
    byte[] random = Entropy.bytes(32);
    byte[] passphrase = Base64.getEncoder().encode(random);
    try {
      write("passphrase", passphrase);
    } finally {
      Arrays.fill(random, (byte) 0);
      Arrays.fill(passphrase, (byte) 0);
    }
    List<String> lines =
        new ArrayList<>(List.of("shield.keyring=keyring", "shield.passphrase.file=passphrase"));
    lines.addAll(more);
    ShieldSettings settings = writeSettings(lines);
    Keyring.create(settings).close();
    return settings;
  }

  /** Safe to show. */
  public String show(String name) {
    return Printable.of(path.resolve(name));
  }
}
