package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.testing.MiniHdfs;

/** The settings for {@code shield://} on a real HDFS, and ways to tamper with its files. */
public final class Hdfs extends MiniHdfs {
  public final File folder;

  public Hdfs(File folder, int dataNodes, Configuration given) throws IOException {
    this(folder, dataNodes, given, false);
  }

  private Hdfs(File folder, int dataNodes, Configuration given, boolean twoNameNodes)
      throws IOException {
    super(folder.toPath(), dataNodes, given, twoNameNodes);
    this.folder = folder;
    configuration.set("shield.key.file", newKeyFile(folder).toString());
  }

  public Hdfs(File folder, int dataNodes) throws IOException {
    this(folder, dataNodes, new Configuration());
  }

  /** A name service, whose first NameNode is active. */
  public static Hdfs withTwoNameNodes(File folder) throws IOException {
    return new Hdfs(folder, 2, new Configuration(), true);
  }

  public static File newKeyFile(File folder) throws IOException {
    return Files.writeString(
            Files.createTempFile(folder.toPath(), "key", ""),
            HexFormat.of().formatHex(Entropy.bytes(32)))
        .toFile();
  }

  /** A copy. */
  public Configuration configuration() {
    return new Configuration(configuration);
  }

  public String uri(String scheme) {
    return scheme + "://" + fs.getUri().getAuthority();
  }

  /** A new instance, with pairs of names and values that are set besides. */
  public FileSystem shield(String... settings) throws IOException {
    Configuration changed = configuration();
    for (int i = 0; i < settings.length; i += 2) {
      changed.set(settings[i], settings[i + 1]);
    }
    return FileSystem.newInstance(URI.create(uri("shield")), changed);
  }

  /** A new instance over the local disk. */
  public FileSystem localShield() throws IOException {
    Configuration changed = configuration();
    changed.set("shield.fs.underlying", "file");
    return FileSystem.newInstance(URI.create("shield:///"), changed);
  }

  public byte[] stored(Path file) throws IOException {
    return DFSTestUtil.readFileAsBytes(fs, Path.getPathWithoutSchemeAndAuthority(file));
  }

  /** Replaces a file as whoever controls the storage can: HDFS's own checksums hold. */
  public void alter(Path file, UnaryOperator<byte[]> change) throws IOException {
    byte[] changed = change.apply(stored(file));
    try (OutputStream out = fs.create(Path.getPathWithoutSchemeAndAuthority(file))) {
      out.write(changed);
    }
  }

  public void flip(Path file, int position) throws IOException {
    alter(
        file,
        bytes -> {
          bytes[Math.floorMod(position, bytes.length)] ^= 1;
          return bytes;
        });
  }

  /** The files that hold something, and do not start with SHIELD's header. */
  public List<Path> plainFilesUnder(String root) throws IOException {
    List<Path> plain = new ArrayList<>();
    try {
      for (FileStatus child : fs.listStatus(new Path(root))) {
        if (child.isDirectory()) {
          plain.addAll(plainFilesUnder(child.getPath().toString()));
        } else if (child.getLen() > 0 && !isEncrypted(child.getPath())) {
          plain.add(child.getPath());
        }
      }
    } catch (FileNotFoundException deletedMeanwhile) {
      // What is gone shows nothing.
    }
    return plain;
  }

  private boolean isEncrypted(Path file) throws IOException {
    try (InputStream in = fs.open(file)) {
      return new String(in.readNBytes(8), ISO_8859_1).equals("\211SHIELD\n");
    } catch (FileNotFoundException deletedMeanwhile) {
      return true;
    }
  }
}
