package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.GlobalStorageStatistics;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.hbase.fs.HFileSystem;
import org.apache.hadoop.hbase.util.RecoverLeaseFSUtils;
import org.apache.hadoop.hdfs.DFSOpsCountStatistics;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.hadoop.internal.Mount;

class ShieldFileSystemTest extends FileSystemCase {
  @ParameterizedTest
  @ValueSource(strings = {HFILE, LOG, "000007.log"})
  void everyLengthIsExactAndEveryRangeReadsBack(String name) throws IOException {
    for (int length : List.of(0, 1, 2047, 2048, 2049, 31_656, 31_657, 32_768, 264_192, 700_001)) {
      byte[] content = bytes(length);
      Path file = write("upload", content);
      fs.delete(path(name), false);
      assertThat(fs.rename(file, path(name))).isTrue();

      assertThat(fs.listStatus(folder))
          .extracting(FileStatus::getLen)
          .containsExactly((long) length);
      assertThat(read(fs, path(name))).isEqualTo(content);
      try (FSDataInputStream in = fs.open(path(name))) {
        for (int i = 0; i < 10; i++) {
          int from = random.nextInt(length + 1);
          ByteBuffer range = ByteBuffer.allocateDirect(random.nextInt(length - from + 1));
          in.readFully(from, range);
          assertThat(range.flip()).isEqualTo(ByteBuffer.wrap(content, from, range.limit()));
        }
        assertThat(in.read(length, new byte[1], 0, 1)).isEqualTo(-1);
      }
    }
  }

  @Test
  void itsClientPausesBrieflyInACloseAndIsAsPatientAsHadoops() throws IOException {
    String prefix = "dfs.client.block.write.locateFollowingBlock.";
    Configuration stock = new Configuration(fs.getConf());
    stock.unset(prefix + "initial.delay.ms");
    stock.setInt(prefix + "retries", 8);

    try (FileSystem own = FileSystem.newInstance(fs.getUri(), stock)) {
      Configuration used = Mount.of(own).orElseThrow().storage().getConf();
      int firstPause = used.getInt(prefix + "initial.delay.ms", 400);

      assertThat(firstPause).isLessThan(10);
      assertThat(firstPause << used.getInt(prefix + "retries", 5)).isBetween(400 << 8, 800 << 8);
    }
  }

  @Test
  void threadsReadOneHFileSideBySide() throws Exception {
    byte[] content = bytes(600_000);
    try (FSDataInputStream in = fs.open(write(HFILE, content))) {
      List<Callable<Boolean>> reads = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        int from = random.nextInt(500_000);
        reads.add(
            () -> {
              byte[] range = new byte[70_000];
              in.readFully(from, range);
              return Arrays.equals(range, 0, range.length, content, from, from + range.length);
            });
      }
      ExecutorService threads = Executors.newFixedThreadPool(8);
      for (Future<Boolean> same : threads.invokeAll(reads)) {
        assertThat(same.get()).isTrue();
      }
      threads.shutdown();
    }
  }

  @Test
  void listingHFilesOpensNoneAndALogIsMeasuredOnceWithoutAKey() throws IOException {
    for (String name :
        List.of(
            HFILE,
            HFILE + "_SeqId_4_",
            HFILE + "." + HFILE,
            "t=" + HFILE + "-" + HFILE + "." + HFILE)) {
      write(name, bytes(5000));
    }
    fs.createNewFile(path("t=" + HFILE + "-" + HFILE));
    try (FileSystem keyless = hdfs.shield("shield.key.file", "missing")) {
      long before = opens();
      assertThat(keyless.listStatus(folder))
          .extracting(FileStatus::getLen)
          .containsExactlyInAnyOrder(5000L, 5000L, 5000L, 5000L, 0L);
      assertThat(opens()).isEqualTo(before);

      Path log = write(LOG, bytes(100));
      for (int i = 0; i < 5; i++) {
        assertThat(keyless.getFileStatus(log).getLen()).isEqualTo(100);
      }
      assertThat(opens()).isEqualTo(before + 1);
    }
  }

  @Test
  void recoveringALeaseFencesTheWriter() throws Exception {
    FSDataOutputStream out = fs.create(path(LOG));
    out.write(1);
    out.hsync();
    try (FileSystem master = hdfs.shield()) {
      Configuration quick = new Configuration();
      quick.setInt("hbase.lease.recovery.first.pause", 100);
      quick.setInt("hbase.lease.recovery.pause", 100);
      RecoverLeaseFSUtils.recoverFileLease(new HFileSystem(master), path(LOG), quick);
    }
    out.write(2);

    assertThatIOException().isThrownBy(out::hflush);
    assertThatIOException().isThrownBy(out::close);
    assertThat(read(fs, path(LOG))).containsExactly(1);
  }

  @Test
  void anHFileRefusesToBeFlushedOrAppendedTo() throws IOException {
    try (FSDataOutputStream out = fs.create(path(HFILE))) {
      out.write(7);
      assertThat(out.hasCapability(StreamCapabilities.HSYNC)).isFalse();
      assertThatIOException().isThrownBy(out::hsync).withMessageContaining("once it is closed");
    }
    assertThatIOException()
        .isThrownBy(() -> fs.append(path(HFILE)))
        .withMessageContaining("write-once");
    assertThat(read(fs, path(HFILE))).containsExactly(7);
  }

  @Test
  void plaintextIsReadOnlyWhileMigrating() throws IOException {
    byte[] content = bytes(5000);
    DFSTestUtil.writeFile(hdfs.fs, path(HFILE), content);

    assertThatIOException()
        .isThrownBy(() -> fs.open(path(HFILE)))
        .withMessageContaining("shield.plaintext=read");
    try (FileSystem migrating = hdfs.shield("shield.plaintext", " READ ")) {
      assertThat(migrating.getFileStatus(path(HFILE)).getLen()).isEqualTo(5000);
      assertThat(read(migrating, path(HFILE))).isEqualTo(content);
      assertThatIOException().isThrownBy(() -> migrating.append(path(HFILE)));
    }
    assertThat(hdfs.stored(path(HFILE))).isEqualTo(content);
  }

  @Test
  void withoutItsKeyAFileIsNeitherReadNorReplaced() throws IOException {
    Path file = write(LOG, bytes(10));
    try (FileSystem other = hdfs.shield("shield.key.file", Hdfs.newKeyFile(temp).toString());
        FileSystem keyless = hdfs.shield("shield.key.file", "missing")) {
      assertThatIOException()
          .isThrownBy(() -> other.open(file))
          .withMessageContaining("No key for");
      assertThatIOException()
          .isThrownBy(() -> keyless.create(file))
          .withMessageContaining("shield.key.file");
    }
    assertThat(read(fs, file)).hasSize(10);
  }

  @Test
  void blockLocationsCoverTheContent() throws IOException {
    FileStatus file = fs.getFileStatus(write(HFILE, bytes(600_000)));
    BlockLocation[] blocks = fs.getFileBlockLocations(file, 0, file.getLen());

    assertThat(blocks).hasSize(3);
    assertThat(blocks[2].getHosts()).hasSize(2);
    assertThat(blocks[1].getOffset())
        .isEqualTo(blocks[0].getLength())
        .isBetween(258_000L, 261_000L);
    assertThat(blocks[2].getOffset() + blocks[2].getLength()).isEqualTo(600_000);
    assertThat(fs.getFileBlockLocations(file, 599_000, 10))
        .extracting(BlockLocation::getOffset)
        .containsExactly(blocks[2].getOffset());
  }

  @Test
  void aChecksumEqualsThatOfAPlaintextCopy() throws IOException {
    byte[] content = bytes(300_000);
    DFSTestUtil.writeFile(hdfs.fs, path("plain"), content);
    Configuration composite = hdfs.configuration();
    composite.set("dfs.checksum.combine.mode", "COMPOSITE_CRC");
    try (FileSystem plain = FileSystem.newInstance(hdfs.fs.getUri(), composite)) {
      assertThat(fs.getFileChecksum(write(HFILE, content)))
          .isEqualTo(plain.getFileChecksum(path("plain")))
          .isNotEqualTo(fs.getFileChecksum(write(LOG, bytes(300_000))));
    }
  }

  @Test
  void theShellCopiesInAndOut() throws Exception {
    File local = Files.writeString(temp.toPath().resolve("in"), "two tickets to Lisbon").toFile();
    String at = hdfs.uri("shield") + folder;
    FsShell shell = new FsShell(hdfs.configuration());
    for (String command :
        List.of(
            "-mkdir @",
            "-put $ @/a",
            "-appendToFile $ @/a",
            "-cp @/a @/" + HFILE,
            "-chmod 600 @/a",
            "-mv @/a @/b",
            "-get @/" + HFILE + " $.out",
            "-rm -skipTrash @/b")) {
      assertThat(shell.run(command.replace("@", at).replace("$", local.toString()).split(" ")))
          .as(command)
          .isZero();
    }
    shell.close();

    assertThat(new File(local + ".out")).hasContent("two tickets to Lisbon".repeat(2));
    assertThat(hdfs.shows("Lisbon")).isFalse();
  }

  @Test
  void itWorksOverALocalFolder() throws IOException {
    Configuration local = hdfs.configuration();
    local.set("shield.fs.underlying", "FILE://");
    Path file = new Path("shield://" + temp + "/a b%20c");
    try (FileSystem over = FileSystem.newInstance(file.toUri(), local)) {
      DFSTestUtil.writeFile(over, file, "Lisbon");

      assertThat(new String(read(over, file), UTF_8)).isEqualTo("Lisbon");
      assertThat(over.getFileStatus(file).getLen()).isEqualTo(6);
    }
    assertThat(Files.readString(temp.toPath().resolve("a b%20c"), ISO_8859_1))
        .contains("SHIELD")
        .doesNotContain("Lisbon");
  }

  @ParameterizedTest
  @CsvSource({
    "hbase.wal.dir, hdfs://namenode/wal",
    "hbase.wal.dir, /wal",
    "hbase.snapshot.working.dir, hdfs://namenode/work",
    "hbase.bucketcache.ioengine, file:/cache",
    "hbase.bucketcache.ioengine, mmap:/cache"
  })
  void plaintextBesideTheRootMustBeAllowedByName(String name, String value) throws IOException {
    String root = hdfs.uri("shield") + "/hbase";

    assertThatIOException()
        .isThrownBy(() -> hdfs.shield("hbase.rootdir", root, name, value))
        .withMessageContaining(name)
        .withMessageContaining("shield.hbase.allow.plaintext");
    assertThatIOException()
        .isThrownBy(
            () ->
                hdfs.shield(
                    "hbase.rootdir", "/hbase", "fs.defaultFS", hdfs.uri("shield"), name, value))
        .withMessageContaining(name);
    hdfs.shield("hbase.rootdir", root, name, value, "shield.hbase.allow.plaintext", name).close();
  }

  @ParameterizedTest
  @CsvSource({
    "shield.keyrnig, x, did you mean shield.keyring",
    "shield.fs.underlying, shield, another file system",
    "shield.fs.underlying, nonsense, nonsense",
    "shield.hbase.allow.plaintext, true, hbase.wal.dir"
  })
  void aWrongSettingIsNamed(String name, String value, String message) {
    assertThatIOException()
        .isThrownBy(() -> hdfs.shield(name, value))
        .withMessageContaining(message);
  }

  private static long opens() {
    return GlobalStorageStatistics.INSTANCE.get(DFSOpsCountStatistics.NAME).getLong("op_open");
  }
}
