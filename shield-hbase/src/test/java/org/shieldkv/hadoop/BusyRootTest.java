package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.Findings;

/** Crashes, rivals and commands that run meanwhile raise no alarm. */
@Tag("extended")
class BusyRootTest extends RootCase {
  /** A client whose process ends after some changes to the storage. */
  public static final class Crashing extends DistributedFileSystem {
    static final AtomicInteger CHANGES_LEFT = new AtomicInteger();

    private static void change() throws IOException {
      if (CHANGES_LEFT.getAndDecrement() <= 0) {
        throw new IOException("Crashed");
      }
    }

    @Override
    public boolean rename(Path source, Path target) throws IOException {
      change();
      return super.rename(source, target);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      change();
      return super.delete(path, recursive);
    }

    @Override
    public boolean mkdir(Path folder, FsPermission permission) throws IOException {
      change();
      return super.mkdir(folder, permission);
    }

    @Override
    public FSDataOutputStream createNonRecursive(
        Path file,
        FsPermission permission,
        EnumSet<CreateFlag> flags,
        int buffer,
        short replication,
        long block,
        Progressable progress)
        throws IOException {
      change();
      return super.createNonRecursive(
          file, permission, flags, buffer, replication, block, progress);
    }
  }

  private interface Work {
    void run(FileSystem fs, int worker) throws Exception;
  }

  @Test
  void afterACrashAtAnyStepTheRootIsWholeAndTheWorkCanBeDoneAgain() throws IOException {
    Path template = root;
    flush(server(), REGION, 1);
    server().mkdirs(at(LOGS));
    int stride = LONG ? 1 : 11;
    boolean hasCrashed = true;
    for (int changes = 0; hasCrashed; changes += stride) {
      root = copyStored(template, template.suffix("-" + changes));
      Crashing.CHANGES_LEFT.set(changes);
      FileSystem crashing = server("fs.hdfs.impl", Crashing.class.getName());
      Throwable failure = catchThrowable(() -> work(crashing));
      hasCrashed = Crashing.CHANGES_LEFT.get() < 0;
      assertThat(failure == null || hasCrashed).as("%s", failure).isTrue();
      assertThat(run(RootCommands::verify).problems()).as("after %s changes", changes).isEmpty();
      FileSystem next = server();
      readAll(next);
      work(next);
      assertThat(readAll(server()))
          .containsEntry(STORE + "/" + hex(2), hex(2))
          .containsEntry("archive/" + STORE + "/" + hex(1), hex(1))
          .containsEntry("hbase.id", "second")
          .containsKey("oldWALs/1");
      assertVerifies();
      closeFileSystems();
    }
  }

  /** It skips what an earlier run has done. */
  private void work(FileSystem fs) throws IOException {
    if (!fs.exists(at(STORE + "/" + hex(2)))) {
      flush(fs, REGION, 2);
    }
    if (fs.exists(at(STORE + "/" + hex(1)))) {
      archive(fs, at(STORE + "/" + hex(1)));
    }
    write(fs, "hbase.id", "first");
    write(fs, "hbase.id", "second");
    Path splitting = at(LOGS + "-splitting");
    if (fs.exists(at(LOGS))) {
      log(fs, "1", 2).close();
      assertThat(fs.rename(at(LOGS), splitting)).isTrue();
    }
    if (fs.exists(new Path(splitting, "1"))) {
      assertThat(fs.mkdirs(at("oldWALs")) && fs.rename(new Path(splitting, "1"), at("oldWALs/1")))
          .isTrue();
    }
    fs.delete(splitting, false);
    assertThat(fs.mkdirs(at("data/default/t/" + hex(7)))).isTrue();
    assertThat(fs.delete(at("data/default/t/" + hex(7)), true)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hdfs", "file"})
  void processesThatShareAFolderLoseNoneOfEachOthersFiles(String scheme) throws Exception {
    int rounds = LONG ? 100 : 6;
    boolean isLocal = scheme.equals("file");
    root = isLocal ? new Path(temp + root.toString()) : root;
    Callable<FileSystem> process = isLocal ? this::localServer : this::server;
    together(
        process,
        (fs, worker) -> {
          for (int round = 0; round < rounds; round++) {
            Path kept = write(fs, REGION + "/recovered.edits/" + worker + "-" + round, "edits");
            assertThat(fs.delete(write(fs, REGION + "/recovered.edits/gone" + worker, ""), false))
                .isTrue();
            assertThat(fs.listStatus(kept.getParent()))
                .anyMatch(file -> file.getPath().getName().equals(kept.getName()));
          }
        });
    try (FileSystem fs = process.call()) {
      assertThat(readAll(fs)).hasSize(4 * rounds);
    }
  }

  private FileSystem localServer() throws IOException {
    Configuration local = hdfs.configuration();
    local.set("shield.fs.underlying", "file");
    local.set("hbase.rootdir", "shield://" + root);
    return FileSystem.newInstance(URI.create("shield:///"), local);
  }

  @Test
  void aRootIsUpgradedAndRekeyedWhileServersWork() throws Exception {
    DFSTestUtil.writeFile(hdfs.fs, at("MasterData/WALs/master/empty"), "");
    write(server(), "hbase.version", "8");
    Path old = flush(server(), REGION, 1);
    assertThat(hdfs.stored(old)[8]).as("its format").isEqualTo((byte) 1);
    FSDataInputStream reader = server().open(old);
    FSDataOutputStream openLog = log(server(), "open", 3);
    AtomicBoolean isDone = new AtomicBoolean();
    together(
        this::server,
        (fs, worker) -> {
          if (worker == 0) {
            try {
              run(RootCommands::upgrade);
              Set<?> keys = keys();
              Findings rekeyed =
                  run(commands -> commands.rekey((key, age, active) -> keys.contains(key)));
              assertThat(rekeyed.problems()).isEmpty();
              assertThat(rekeyed.remaining()).contains(at(LOGS + "/open").toString());
            } finally {
              isDone.set(true);
            }
          }
          String region = "data/default/t/" + hex(worker);
          for (int round = 0; !isDone.get(); round++) {
            Path file = flush(fs, region, 1000 * worker + round);
            log(fs, worker + "." + round, 1).close();
            assertThat(DFSTestUtil.readFile(fs, archive(fs, file))).isEqualTo(file.getName());
            assertThat(fs.listStatus(file.getParent())).isEmpty();
            assertThat(fs.delete(at(LOGS + "/" + worker + "." + round), false)).isTrue();
            Thread.sleep(300);
          }
        });
    openLog.write(new byte[100]);
    openLog.close();
    assertVerifies();
    assertThat(new String(reader.readAllBytes(), UTF_8)).isEqualTo(hex(1));
    assertThat(hdfs.stored(at("hbase.version"))[8]).as("its format").isEqualTo((byte) 2);
    cut(at(LOGS + "/open"), -1);
    assertRefused("has been cut");
  }

  @Test
  void aReaderGoesOnInAFileThatWasRekeyedUnderIt() throws Exception {
    FileSystem fs = server();
    String content = "0123456789".repeat(50_000);
    Path file = write(fs, STORE + "/" + hex(1), content);
    Set<?> keys = keys();
    try (FSDataInputStream reader = fs.open(file)) {
      File block = hdfs.cluster.getBlockFile(0, DFSTestUtil.getFirstBlock(hdfs.fs, file));
      assertThat(run(commands -> commands.rekey((key, age, active) -> true)).problems()).isEmpty();
      await(() -> !block.exists());
      assertThat(new String(reader.readAllBytes(), UTF_8)).isEqualTo(content);
    }
    assertThat(Collections.disjoint(keys, keys())).isTrue();
    assertVerifies();
  }

  @Test
  void anUpgradeWaitsForTheLastServerWithAnOldJar() throws IOException {
    DFSTestUtil.writeFile(hdfs.fs, at("empty"), "");
    // Such a server's logs have no note, and neither has a copy.
    Path log = write(server(), LOGS + "/1", "edits");
    run(commands -> commands.rekey((key, age, active) -> true));
    try (FSDataOutputStream open = hdfs.fs.append(log)) {
      open.hflush();
      assertThatThrownBy(() -> run(RootCommands::upgrade)).hasMessageContaining("earlier SHIELD");
    }
    assertThat(hdfs.fs.exists(at(".shield-root"))).isFalse();
  }

  private Set<?> keys() throws IOException {
    ShieldSettings any =
        ShieldSettings.builder()
            .set("shield.key.file", hdfs.configuration().get("shield.key.file"))
            .build();
    try (RootFiles opened = RootFiles.open(List.of(hdfs.uri("shield") + root), any)) {
      return opened.surveyWithPins().stream()
          .map(file -> file.info().key())
          .flatMap(Optional::stream)
          .collect(Collectors.toSet());
    }
  }

  private static void together(Callable<FileSystem> process, Work work) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Callable<Void>> workers = new ArrayList<>();
    for (int worker : new int[] {0, 1, 2, 3}) {
      workers.add(
          () -> {
            try (FileSystem fs = process.call()) {
              work.run(fs, worker);
            }
            return null;
          });
    }
    try {
      for (Future<Void> result : threads.invokeAll(workers)) {
        result.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
