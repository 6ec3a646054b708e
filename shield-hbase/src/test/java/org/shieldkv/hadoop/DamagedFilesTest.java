package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedFilesTest extends FileSystemCase {
  @ParameterizedTest
  @ValueSource(strings = {HFILE, LOG})
  void aChangedByteIsAnErrorThatHBaseCannotTakeForTheEnd(String name) throws IOException {
    byte[] content = bytes(100_000);
    for (int position : List.of(0, 20, 600, 1030, 1100, 40_000, 99_000, -100)) {
      Path file = write(name, content);
      hdfs.flip(file, position);

      assertThat(fs.getFileStatus(file).getLen()).isPositive();
      assertDamaged(() -> read(fs, file));
    }
    hdfs.flip(write(name, content), -100);
    try (FSDataInputStream in = fs.open(path(name))) {
      assertThat(in.readNBytes(60_000)).isEqualTo(Arrays.copyOf(content, 60_000));
      assertDamaged(in::readAllBytes);
      assertThat(in.available()).isPositive();
    }
  }

  /** That is all that HBase 2.5 does after a failure among an edit's cells. */
  @Test
  void seekingBackFromDamageInALogFailsToo() throws IOException {
    Path file = write(LOG, bytes(100_000));
    hdfs.flip(file, 40_000);

    try (FSDataInputStream in = fs.open(file)) {
      assertDamaged(in::readAllBytes);
      assertDamaged(() -> in.seek(0));
      in.seek(0);
      assertThat(in.readNBytes(100)).hasSize(100);
    }
  }

  @Test
  void noChangeToASmallLogMakesItLookEmptyShortOrEnded() throws IOException {
    Path file = new Path(temp + "/GEOFENCE/recovered.edits/0000000000000000007");
    try (FileSystem local = hdfs.localShield()) {
      try (OutputStream out = local.create(file)) {
        out.write(bytes(30));
      }
      java.nio.file.Path stored = java.nio.file.Path.of(file.toString());
      byte[] whole = Files.readAllBytes(stored);
      // From the first mark to the seal.
      for (int bit = 8 * 1024; bit < 8 * (whole.length - 68); bit++) {
        byte[] changed = whole.clone();
        changed[bit / 8] ^= (byte) (1 << bit % 8);
        Files.write(stored, changed);

        assertThat(local.getFileStatus(file).getLen()).as("bit %s", bit).isPositive();
        assertThatIOException()
            .isThrownBy(
                () -> {
                  try (FSDataInputStream in = local.open(file)) {
                    assertThat(in.available()).isGreaterThanOrEqualTo(30);
                    in.readAllBytes();
                  }
                })
            .withMessageContaining("is damaged")
            .withMessageNotContaining("EOF");
      }
    }
  }

  @Test
  void aCutHFileIsAnErrorAndIsNeverListedAsEmpty() throws IOException {
    for (int size : List.of(0, 500, 1024, 1040, 1024 + 2064, 1040 + 2064, 4000)) {
      Path file = write(HFILE, bytes(5000));
      hdfs.alter(file, bytes -> Arrays.copyOf(bytes, size));

      assertThat(fs.getFileStatus(file).getLen()).as("cut to %s", size).isPositive();
      assertDamaged(() -> read(fs, file));
    }
    Path leftover = path("recovered.hfiles/" + HFILE);
    hdfs.fs.create(leftover).close();
    assertThat(fs.getFileStatus(leftover).getLen()).isZero();
  }

  @Test
  void whatWasFlushedIsReadableAndGuardedWhileTheLogIsOpen() throws IOException {
    byte[] content = bytes(300_000);
    try (FSDataOutputStream out = fs.create(path(LOG))) {
      for (int end = 30_000; end <= content.length; end += 30_000) {
        out.write(content, end - 30_000, 30_000);
        out.hflush();
        assertThat(read(fs, path(LOG))).isEqualTo(Arrays.copyOf(content, end));
      }
      DFSTestUtil.writeFile(hdfs.fs, path("crashed"), hdfs.stored(path(LOG)));
    }
    assertThat(fs.getFileStatus(path("crashed")).getLen()).isEqualTo(content.length);
    hdfs.flip(path("crashed"), 200_000);

    assertDamaged(() -> read(fs, path("crashed")));
  }

  @Test
  void aLogThatWasCutAnywhereHasTheLengthThatCanBeRead() throws IOException {
    try (FSDataOutputStream out = fs.create(path(LOG))) {
      for (int i = 0; i < 40; i++) {
        out.write(bytes(random.nextInt(2000)));
        out.hflush();
      }
    }
    byte[] whole = hdfs.stored(path(LOG));
    for (int size : List.of(1024, 1060, 1092, 1200)) {
      hdfs.alter(path(LOG), any -> Arrays.copyOf(whole, size));

      // Before its first flush, it is like a file that is written once.
      assertThatIOException().isThrownBy(() -> read(fs, path(LOG))).withMessageContaining("cut");
      assertThat(fs.getFileStatus(path(LOG)).getLen()).isPositive();
    }
    for (int size : List.of(3, 5000, 32_767, 32_768, 32_800, 32_836, 33_000, whole.length - 1)) {
      hdfs.alter(path(LOG), any -> Arrays.copyOf(whole, size));

      assertThat(fs.getFileStatus(path(LOG)).getLen())
          .as("cut to %s", size)
          .isEqualTo(read(fs, path(LOG)).length);
    }
  }

  @Test
  void aRottenReplicaIsReadFromTheOtherWhenChecksumsAreOff() throws Exception {
    byte[] content = bytes(50_000);
    try (FileSystem unchecked = hdfs.shield()) {
      unchecked.setVerifyChecksum(false);
      // The client picks either replica, so some of these meet the bad one first.
      for (int i = 0; i < 12; i++) {
        Path file = write(HFILE + i, content);
        File replica = hdfs.cluster.getBlockFile(i % 2, DFSTestUtil.getFirstBlock(hdfs.fs, file));
        try (RandomAccessFile disk = new RandomAccessFile(replica, "rw")) {
          disk.seek(i < 6 ? 100 : 30_000);
          disk.writeLong(0x0123456789L);
        }
        assertThat(read(unchecked, file)).isEqualTo(content);
      }
    }
  }

  private static void assertDamaged(ThrowingCallable read) {
    assertThatIOException()
        .isThrownBy(read)
        .isNotInstanceOf(EOFException.class)
        .withMessageContaining("is damaged")
        .withMessageNotContaining("EOF");
  }
}
