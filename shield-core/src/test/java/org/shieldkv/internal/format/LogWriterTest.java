package org.shieldkv.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.internal.format.Samples.content;

import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;

class LogWriterTest {
  private final MemoryFile file = new MemoryFile("000001.log");

  @Test
  void everyLengthAroundABlockBoundarySurvivesWhateverComesNext() throws IOException {
    for (int length = 31_500; length <= 31_680; length++) {
      MemoryFile sealed = Samples.log("LOG", length);
      assertThat(sealed.length()).isEqualTo(length);
      assertThat(sealed.verify()).isEqualTo(new Verification(length, List.of(), true, 0));

      try (LogWriter log = sealed.reopenLog()) {
        Samples.grow(log, 3);
        log.syncAndMark();
        log.appendMetadata(new byte[length % 100]);
        Samples.grow(log, 70);
      }
      assertThat(sealed.readAll()).isEqualTo(content(0, length + 73));
      assertThat(sealed.length()).isEqualTo(length + 73);
    }
  }

  @Test
  void metadataUpToTheLimitIsSkipped() throws IOException {
    try (LogWriter log = file.createLog()) {
      log.appendMetadata(new byte[LogWriter.MAX_METADATA_BYTES]);
      Samples.grow(log, 5);
      log.appendMetadata(new byte[0]);

      assertThatThrownBy(() -> log.appendMetadata(new byte[LogWriter.MAX_METADATA_BYTES + 1]))
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertThat(file.readAll()).isEqualTo(content(0, 5));
  }

  @Test
  void reopeningWithoutAppendingChangesNoByteEvenOfATornTail() throws IOException {
    MemoryFile torn = Samples.log("LOG", 100, 100).resized(1300);
    byte[] before = torn.bytes.clone();

    try (LogWriter log = torn.reopenLog()) {
      Samples.grow(log, 0);
      log.syncAndMark();
      log.finish();
    }

    assertThat(torn.bytes).isEqualTo(before);
  }

  @Test
  void theFirstAppendCutsATornTailAndSyncsTheCut() throws IOException {
    MemoryFile torn = Samples.log("LOG", 100, 100).resized(1300);

    try (LogWriter log = torn.reopenLog()) {
      Samples.grow(log, 7);
    }

    assertThat(torn.syncedSize).isEqualTo(1212);
    assertThat(torn.readAll()).isEqualTo(content(0, 107));
  }

  @Test
  void reopeningContinuesFromAHoleAndNotFromTheUnsyncedSealBehindIt() throws IOException {
    try (LogWriter log = file.createLog()) {
      Samples.grow(log, 100);
      Samples.grow(log, 70_000);
      log.sealWithoutSync();
    }
    MemoryFile holed = file.zeroed(4096, 4096);

    try (LogWriter log = holed.reopenLog()) {
      Samples.grow(log, 1);
      log.finish();
    }

    assertThat(holed.readAll()).isEqualTo(content(0, 101));
  }

  @Test
  void reopeningNeverCutsOffSyncedDamage() throws IOException {
    assertRefused(Reason.DAMAGED, Samples.log("LOG", 100).flipped(1100)::reopenLog);
  }

  @Test
  void aMarkAfterASyncVouchesForTheLastRecord() throws IOException {
    try (LogWriter log = file.createLog()) {
      Samples.grow(log, 100);
      log.sync();
      assertThat(file.flipped(1100).readAll()).isEmpty();

      log.syncAndMark();
      assertRefused(Reason.DAMAGED, file.flipped(1100)::readAll);
    }
  }

  @Test
  void noKeyAndNonceRepeatAcrossFailedWritesReopensAndCopies() throws IOException {
    Random random = new Random(2);
    LogWriter log = file.createLog();
    Set<String> used = new HashSet<>();
    int failures = 0;
    for (int step = 0; step < 300; step++) {
      file.space = random.nextInt(3) == 0 ? random.nextInt(200) : Long.MAX_VALUE;
      try {
        if (random.nextInt(4) == 0) {
          log.syncAndMark();
        }
        Samples.grow(log, 1 + random.nextInt(step % 20 == 0 ? 50_000 : 300));
      } catch (IOException e) {
        failures++;
      }
      if (random.nextInt(10) == 0) {
        log.close();
        MemoryFile copy = file.copyAs(file.path);
        try (LogWriter fork = copy.reopenLog()) {
          Samples.grow(fork, 10);
        }
        recordNonces(copy.attempts, used);
        log = file.reopenLog();
      }
    }
    file.space = Long.MAX_VALUE;
    Samples.grow(log, 1);
    log.finish();

    recordNonces(file.attempts.subList(1, file.attempts.size()), used);
    assertThat(failures).isGreaterThan(50);
    assertThat(file.readAll()).isEqualTo(content(0, (int) log.length()));
  }

  /** Stricter than the nonce: no position is used twice under a salt, whatever the frame. */
  private static void recordNonces(List<MemoryFile.Attempt> frames, Set<String> used) {
    String salt = null;
    for (MemoryFile.Attempt frame : frames) {
      byte[] bytes = new byte[frame.bytes().capacity()];
      frame.bytes().get(0, bytes);
      if (!Frames.isEncrypted(Frames.headAt(bytes, 0))) {
        salt = HexFormat.of().formatHex(bytes, 4, 20);
      }
      assertThat(used.add(salt + "@" + frame.position())).as("a new pair").isTrue();
    }
  }

  @Test
  void aFailedSyncIsNeverFollowedByAClaimThatItWorked() throws IOException {
    try (LogWriter log = file.createLog()) {
      Samples.grow(log, 100);
      file.syncFails = true;
      assertThatThrownBy(log::sync).hasMessage("Input/output error");
      file.syncFails = false;

      assertThatThrownBy(log::finish).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> Samples.grow(log, 1)).isInstanceOf(IOException.class);
    }
    assertThat(file.size()).isEqualTo(1212);
  }

  @Test
  void aSealedWriterIsClosed() throws IOException {
    LogWriter log = file.createLog();
    log.finish();

    assertRefused(Reason.CLOSED, () -> Samples.grow(log, 1));
  }
}
