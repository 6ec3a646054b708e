package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.shieldkv.internal.crypto.Entropy;

/** A real HDFS on loopback, and the settings for {@code shield://} on it. */
public final class Hdfs implements AutoCloseable {
  public final File folder;
  public final MiniDFSCluster cluster;
  public final DistributedFileSystem raw;
  private final Configuration configuration;

  public Hdfs(File folder, int dataNodes, Configuration given) throws IOException {
    this(folder, dataNodes, given, false);
  }

  private Hdfs(File folder, int dataNodes, Configuration given, boolean twoNameNodes)
      throws IOException {
    this.folder = folder;
    configuration = new HdfsConfiguration(given);
    configuration.setInt("dfs.namenode.fs-limits.min-block-size", 0);
    configuration.setInt("dfs.heartbeat.interval", 1);
    configuration.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 5);
    configuration.setInt("dfs.client.block.write.locateFollowingBlock.retries", 14);
    configuration.setBoolean("dfs.namenode.acls.enabled", true);
    EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
    cluster =
        new MiniDFSCluster.Builder(configuration, new File(folder, "hdfs"))
            .nnTopology(twoNameNodes ? MiniDFSNNTopology.simpleHATopology() : null)
            .numDataNodes(dataNodes)
            .build();
    cluster.waitActive();
    if (twoNameNodes) {
      cluster.transitionToActive(0);
      HATestUtil.setFailoverConfigurations(cluster, configuration, "warehouse");
    }
    raw =
        twoNameNodes
            ? (DistributedFileSystem) FileSystem.get(configuration)
            : cluster.getFileSystem();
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
    return scheme + "://" + raw.getUri().getAuthority();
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
    return DFSTestUtil.readFileAsBytes(raw, Path.getPathWithoutSchemeAndAuthority(file));
  }

  /** Replaces a file as whoever controls the storage can: HDFS's own checksums hold. */
  public void alter(Path file, UnaryOperator<byte[]> change) throws IOException {
    byte[] changed = change.apply(stored(file));
    try (OutputStream out = raw.create(Path.getPathWithoutSchemeAndAuthority(file))) {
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

  /** Whether a block, or anything else on the cluster's disks, shows {@code text}. */
  public boolean shows(String text) throws IOException {
    return shows(new File(folder, "hdfs"), text);
  }

  /** The files that hold something, and do not start with SHIELD's header. */
  public List<Path> plainFilesUnder(String root) throws IOException {
    List<Path> plain = new ArrayList<>();
    try {
      for (FileStatus child : raw.listStatus(new Path(root))) {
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
    try (InputStream in = raw.open(file)) {
      return new String(in.readNBytes(8), ISO_8859_1).equals("\211SHIELD\n");
    } catch (FileNotFoundException deletedMeanwhile) {
      return true;
    }
  }

  private static boolean shows(File file, String text) throws IOException {
    for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) {
      if (shows(child, text)) {
        return true;
      }
    }
    try {
      return file.isFile() && Files.readString(file.toPath(), ISO_8859_1).contains(text);
    } catch (NoSuchFileException deletedMeanwhile) {
      return false;
    }
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
