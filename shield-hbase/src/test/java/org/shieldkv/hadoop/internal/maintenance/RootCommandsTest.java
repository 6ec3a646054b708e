package org.shieldkv.hadoop.internal.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;

class RootCommandsTest {
  private static final String HFILE = "0123456789abcdef0123456789abcdef";
  private static final String CODING = "XOR-2-1-1024k";

  @TempDir static File temp;
  private static Hdfs hdfs;

  @BeforeAll
  static void start() throws IOException {
    hdfs = new Hdfs(temp, 3);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Test
  void aRewrittenFileKeepsItsRedundancy() throws IOException {
    Path coded = new Path("/kept/coded/" + HFILE);
    Path replicated = new Path("/kept/" + HFILE);
    hdfs.fs.enableErasureCodingPolicy(CODING);
    hdfs.fs.mkdirs(coded.getParent());
    hdfs.fs.setErasureCodingPolicy(coded.getParent(), CODING);
    DFSTestUtil.writeFile(hdfs.fs, coded, "content");
    DFSTestUtil.writeFile(hdfs.fs, replicated, "content");
    hdfs.fs.setReplication(replicated, (short) 2);
    try (RootFiles root = open("/kept")) {
      assertThat(new RootCommands(root, (name, done, total) -> {}).encrypt())
          .returns(List.of(), Findings::problems)
          .returns(2, Findings::files);
    }

    assertThat(hdfs.fs.getErasureCodingPolicy(coded).getName()).isEqualTo(CODING);
    assertThat(hdfs.fs.getFileStatus(replicated).getReplication()).isEqualTo((short) 2);
    try (FileSystem shield = hdfs.shield()) {
      assertThat(DFSTestUtil.readFile(shield, coded)).isEqualTo("content");
    }
  }

  @Test
  void rekeyingDoesNotVouchForPlaintextThatWasSlippedIn() throws IOException {
    Path file = new Path("/swapped/" + HFILE);
    try (FileSystem shield = hdfs.shield()) {
      DFSTestUtil.writeFile(shield, file, "genuine");
    }
    hdfs.fs.setTimes(file, 1000, -1);
    FileStatus genuine = hdfs.fs.getFileStatus(file);
    byte[] forged = "x".repeat((int) genuine.getLen()).getBytes(UTF_8);
    FileLoop.Observer swap =
        (name, done, total) -> {
          try {
            hdfs.alter(file, any -> forged);
            hdfs.fs.setTimes(file, genuine.getModificationTime(), -1);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    try (RootFiles root = open("/swapped")) {
      assertThat(
              new RootCommands(root, swap)
                  .rekey(new KeyChoice.OlderThan(Duration.ofDays(1)))
                  .problems())
          .extracting(Findings.Finding::reason)
          .containsExactly(Reason.PLAINTEXT);
    }
    assertThat(hdfs.stored(file)).isEqualTo(forged);
  }

  @Test
  void rekeyingSaysWhichLogsItSeals() throws IOException {
    Path cut = new Path("/logs/cut");
    try (FileSystem shield = hdfs.shield()) {
      try (FSDataOutputStream out = shield.create(cut)) {
        out.writeBytes("an edit");
        out.hflush();
      }
      DFSTestUtil.writeFile(shield, new Path("/logs/whole"), "an edit");
    }
    hdfs.alter(cut, bytes -> Arrays.copyOf(bytes, bytes.length - 4));
    try (RootFiles root = open("/logs")) {
      Findings outcome =
          new RootCommands(root, (name, done, total) -> {}).rekey((key, age, active) -> true);

      assertThat(outcome).returns(List.of(), Findings::problems).returns(2, Findings::files);
      assertThat(outcome.warnings())
          .hasSize(1)
          .allMatch(warning -> warning.message().contains("/logs/cut "));
    }
  }

  private static RootFiles open(String folder) throws IOException {
    ShieldSettings settings =
        ShieldSettings.builder()
            .set("shield.key.file", hdfs.configuration().get("shield.key.file"))
            .build();
    return RootFiles.open(List.of(hdfs.uri("shield") + folder), settings);
  }
}
