package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.testing.TestMode;

/** A root of its own for each test, which it changes as HBase would, and as the storage can. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
abstract class RootCase {
  static final boolean LONG = TestMode.LONG;
  static final String REGION = "data/default/t/" + hex(0);
  static final String STORE = REGION + "/f";
  static final String LOGS = "WALs/host,1,1";

  @TempDir static File temp;
  static Hdfs hdfs;

  Path root = new Path("/" + UUID.randomUUID());
  final Map<String, String> settings = new HashMap<>();
  private final List<FileSystem> opened = Collections.synchronizedList(new ArrayList<>());

  interface Command {
    Findings run(RootCommands commands) throws IOException;
  }

  @BeforeAll
  static void start() throws IOException {
    hdfs = new Hdfs(temp, 1);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @AfterEach
  void closeFileSystems() throws IOException {
    for (FileSystem fs : opened) {
      fs.close();
    }
    opened.clear();
  }

  static String hex(int number) {
    return "%032x".formatted(number);
  }

  /** What a new process of HBase gets. */
  FileSystem server(String... more) throws IOException {
    return tool(
        Stream.concat(Stream.of("hbase.rootdir", hdfs.uri("shield") + root), Stream.of(more))
            .toArray(String[]::new));
  }

  /** What a program gets that does not know of the root. */
  FileSystem tool(String... more) throws IOException {
    List<String> all = new ArrayList<>();
    settings.forEach((name, value) -> all.addAll(List.of(name, value)));
    all.addAll(List.of(more));
    FileSystem fs = hdfs.shield(all.toArray(String[]::new));
    opened.add(fs);
    return fs;
  }

  Path at(String relative) {
    return new Path(root, relative);
  }

  Path write(FileSystem fs, String relative, String content) throws IOException {
    DFSTestUtil.writeFile(fs, at(relative), content);
    return at(relative);
  }

  /** Writes a store file, and commits it. Its content is its name. */
  Path flush(FileSystem fs, String region, int number) throws IOException {
    Path written = write(fs, region + "/.tmp/f/" + hex(number), hex(number));
    Path committed = at(region + "/f/" + hex(number));
    assertThat(fs.mkdirs(committed.getParent()) && fs.rename(written, committed)).isTrue();
    return committed;
  }

  Path archive(FileSystem fs, Path file) throws IOException {
    Path archived = new Path(file.toString().replace("/data/", "/archive/data/"));
    assertThat(fs.mkdirs(archived.getParent()) && fs.rename(file, archived)).isTrue();
    return archived;
  }

  /** A log whose header and edits were each flushed. */
  FSDataOutputStream log(FileSystem fs, String name, int edits) throws IOException {
    FSDataOutputStream out = fs.create(at(LOGS + "/" + name));
    for (int i = 0; i <= edits; i++) {
      out.write(new byte[100]);
      out.hflush();
    }
    return out;
  }

  /** Opens and reads all that is below the root, but for unfinished flushes. */
  Map<String, String> readAll(FileSystem fs) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (RemoteIterator<LocatedFileStatus> files = fs.listFiles(root, true); files.hasNext(); ) {
      Path file = files.next().getPath();
      String relative = file.toUri().getPath().substring(root.toString().length() + 1);
      if (!relative.contains("/.tmp/") && !relative.startsWith("corrupt/")) {
        contents.put(relative, DFSTestUtil.readFile(fs, file));
      }
    }
    return contents;
  }

  Findings run(Command command) throws IOException {
    ShieldSettings.Builder builder = ShieldSettings.builder();
    Map<String, String> all =
        new HashMap<>(Map.of("shield.key.file", hdfs.configuration().get("shield.key.file")));
    all.putAll(settings);
    all.forEach(builder::set);
    try (RootFiles opened = RootFiles.open(List.of(hdfs.uri("shield") + root), builder.build())) {
      return command.run(new RootCommands(opened, (name, done, total) -> {}));
    }
  }

  void assertVerifies() throws IOException {
    assertThat(run(RootCommands::verify).problems()).isEmpty();
  }

  /** A new server cannot read the root, and {@code shield verify} says why. */
  void assertRefused(String finding) throws IOException {
    assertThatIOException()
        .isThrownBy(() -> readAll(server()))
        .isNotInstanceOf(FileNotFoundException.class)
        .withMessageContaining(finding);
    assertThat(catchThrowable(this::assertVerifies)).hasMessageContaining(finding);
  }

  /** Copies stored bytes, as whoever controls the storage can. */
  Path copyStored(Path from, Path to) throws IOException {
    hdfs.fs.delete(to, true);
    assertThat(FileUtil.copy(hdfs.fs, from, hdfs.fs, to, false, hdfs.fs.getConf())).isTrue();
    return to;
  }

  Path saved(Path path) throws IOException {
    return copyStored(path, new Path("/saved/" + UUID.randomUUID()));
  }

  Path listOf(Path folder) throws IOException {
    FileStatus[] lists =
        hdfs.fs.listStatus(folder, path -> path.getName().startsWith(".shield-list-"));
    assertThat(lists).hasSize(1);
    return lists[0].getPath();
  }

  void cut(Path file, int bytes) throws IOException {
    hdfs.alter(file, stored -> Arrays.copyOf(stored, bytes < 0 ? stored.length / 2 : bytes));
  }
}
