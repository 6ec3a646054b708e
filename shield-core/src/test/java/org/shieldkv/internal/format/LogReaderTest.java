package org.shieldkv.internal.format;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.internal.format.Samples.KEYS;
import static org.shieldkv.internal.format.Samples.STORE;
import static org.shieldkv.internal.format.Samples.content;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.Verification.Damage;

class LogReaderTest {
  private final MemoryFile file = new MemoryFile("000001.log");

  @Test
  void seeksInAnyOrderMatchTheContentAcrossSegments() throws IOException {
    Random random = new Random(3);
    file.createLog().close();
    for (int segment = 0; segment < 4; segment++) {
      try (LogWriter log = file.reopenLog()) {
        for (int i = 0; i < 40; i++) {
          Samples.grow(log, random.nextInt(9000));
        }
      }
    }
    int total = (int) file.length();

    try (ShieldFile reader = file.open()) {
      for (int i = 0; i < 200; i++) {
        int offset = random.nextInt(total + 50_000);
        assertThat(Samples.readAt(reader, offset, 3000))
            .isEqualTo(content(offset, Math.max(0, Math.min(3000, total - offset))));
      }
    }
  }

  @Test
  void seekingAndMeasuringReadLittleOfALongLog() throws IOException {
    try (LogWriter log = file.createLog()) {
      Samples.grow(log, 2_000_000);
      log.sync();
      Samples.grow(log, 10);
    }

    try (ShieldFile reader = file.open()) {
      assertThat(reader.length()).isEqualTo(2_000_010);
      assertThat(Samples.readAt(reader, 1_500_000, 10)).isEqualTo(content(1_500_000, 10));
    }
    assertThat(file.bytesRead).isLessThan(5L * Frames.BLOCK_BYTES);
  }

  @Test
  void aLiveReaderFollowsALogThatArrivesByteByByte() throws IOException {
    MemoryFile whole = Samples.log("000001.log", 10, 200, 1);
    file.bytes = whole.zeroed(FileHeader.BYTES, 1000).bytes;
    ByteArrayOutputStream seen = new ByteArrayOutputStream();

    try (ShieldFile reader = file.open()) {
      InputStream in = reader.newInputStream();
      for (int position = FileHeader.BYTES; position < whole.bytes.length; position++) {
        file.bytes[position] = whole.bytes[position];
        in.transferTo(seen);
        assertThat(reader.length()).isEqualTo(seen.size());
      }
    }

    assertThat(seen.toByteArray()).isEqualTo(content(0, 211));
  }

  @Test
  void aFrameThatIsFinishedAndSyncedDuringTheSearchIsNotDamage() throws IOException {
    MemoryFile whole = Samples.log("000001.log", 100);
    file.bytes = whole.zeroed(FileHeader.BYTES, 1000).bytes;

    try (ShieldFile reader = file.open()) {
      file.afterRead = () -> file.bytes = whole.bytes;

      assertThat(Samples.readAt(reader, 0, 200)).isEqualTo(content(0, 100));
    }
  }

  @Test
  void everyFlipBeforeTheSealOfAClosedLogIsDamage() throws IOException {
    MemoryFile log = Samples.log("LOG", 101, 10);
    try (LogWriter more = log.reopenLog()) {
      more.appendMetadata(new byte[] {7});
      Samples.grow(more, 30);
      more.finish();
    }
    int seal = log.bytes.length - Mark.FRAME_BYTES;

    for (int position = FileHeader.BYTES; position < seal; position++) {
      assertRefused(Reason.DAMAGED, log.flipped(position)::readAll);
    }
    for (int position = seal; position < log.bytes.length; position++) {
      assertThat(log.flipped(position).readAll()).isEqualTo(content(0, 141));
      assertThat(log.flipped(position).verify().sealed()).isFalse();
    }
  }

  @Test
  void aLogCutAtAnyLengthGivesItsWholeFramesAndIsNotSealed() throws IOException {
    MemoryFile log = Samples.log("LOG", 100, 10);
    for (int size = FileHeader.BYTES; size < log.bytes.length; size++) {
      int expected = size < 1212 ? 0 : size < 1244 ? 100 : 110;

      assertThat(log.resized(size).readAll()).isEqualTo(content(0, expected));
      assertThat(log.resized(size).length()).isEqualTo(expected);
      assertThat(log.resized(size).verify().sealed()).isFalse();
    }
  }

  @Test
  void powerLossLeavesAPrefixThatHoldsEverySyncedByte() throws IOException {
    Random random = new Random(4);
    for (int round = 0; round < 150; round++) {
      MemoryFile disk = new MemoryFile("000001.log");
      long durable = 0;
      try (LogWriter log = disk.createLog()) {
        for (int i = random.nextInt(30); i >= 0; i--) {
          Samples.grow(log, random.nextInt(6000));
          if (random.nextInt(8) == 0) {
            log.sync();
            durable = log.length();
          }
        }
      }
      int synced = disk.syncedSize;
      for (int page = synced & -4096; page < disk.bytes.length; page += 4096) {
        if (random.nextInt(4) == 0) {
          int from = Math.max(page, synced);
          disk = disk.zeroed(from, page + 4096 - from);
        }
      }

      byte[] recovered = disk.readAll();

      assertThat(recovered).isEqualTo(content(0, recovered.length));
      assertThat(disk.length()).isEqualTo(recovered.length).isGreaterThanOrEqualTo(durable);
    }
  }

  @Test
  void framesAndBlocksCannotBeMovedOrTakenFromAnotherFile() throws IOException {
    MemoryFile log = Samples.log("LOG", 100, 100, 100_000);
    MemoryFile twin = Samples.log("LOG", 100, 100, 100_000);

    assertRefused(Reason.DAMAGED, log.spliced(1092, log, 1212, 120)::readAll);
    assertRefused(Reason.DAMAGED, log.spliced(32_768, log, 65_536, 32_768)::readAll);
    assertRefused(Reason.DAMAGED, log.spliced(32_768, twin, 32_768, 32_768)::readAll);
  }

  @Test
  void blocksFromACopyThatWentItsOwnWayAreRefusedAlsoWhenSeeking() throws IOException {
    MemoryFile log = Samples.log("LOG", 100);
    MemoryFile fork = log.copyAs("LOG");
    for (MemoryFile each : List.of(log, fork)) {
      try (LogWriter writer = each.reopenLog()) {
        Samples.grow(writer, 200_000);
        writer.finish();
      }
    }
    MemoryFile mixed = log.spliced(65_536, fork, 65_536, fork.bytes.length - 65_536);

    assertRefused(Reason.DAMAGED, mixed::readAll).hasMessageContaining("position 65536");
    try (ShieldFile reader = mixed.open()) {
      assertRefused(Reason.DAMAGED, () -> Samples.readAt(reader, 150_000, 1));
    }
  }

  @Test
  void aBlockFullOfFalseMarksCostsBoundedWorkAndHidesNoLaterProof() throws IOException {
    MemoryFile log = Samples.log("LOG", 70_000).zeroed(32_768, 32_768);
    ByteBuffer block = ByteBuffer.wrap(log.bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (int position = 32_768; position < 65_536; position += 12) {
      block.putInt(position, Frames.head(Frames.MARK, Mark.BODY_BYTES));
    }
    AtomicInteger attempts = new AtomicInteger();

    assertThat(new MarkSearch(log, mark -> attempts.incrementAndGet() < 0).first(1024, any -> true))
        .isNull();
    assertThat(attempts).hasValue(MarkSearch.MAX_FAILURES_PER_BLOCK + 2);
    assertRefused(Reason.DAMAGED, log::readAll);
  }

  @Test
  void verifyGoesOnAfterDamageAndNamesEachPosition() throws IOException {
    Verification report = Samples.log("LOG", 100, 100_000).flipped(1300).flipped(70_000).verify();

    assertThat(report.damage()).extracting(Damage::position).containsExactly(1212L, 65_604L);
    assertThat(report.contentBytes()).isEqualTo(100);
    assertThat(report.sealed()).isTrue();
  }

  @Test
  void verifyTellsATornLastFrameFromPreallocatedSpace() throws IOException {
    try (LogWriter log = file.createLog()) {
      Samples.grow(log, 100);
      Samples.grow(log, 100);
    }

    Verification preallocated = file.resized(100_000).verify();
    Verification torn = file.resized(1216).verify();

    assertThat(preallocated).isEqualTo(new Verification(200, List.of(), false, 0));
    assertThat(torn).isEqualTo(new Verification(100, List.of(), false, 2));
    assertThat(file.flipped(1100).verify().unreadableBytes()).isGreaterThan(100);
  }

  @Test
  void aLogOnDiskIsWrittenReopenedReadAndVerified(@TempDir Path folder) throws IOException {
    Path path = folder.resolve("MANIFEST-000001");
    NewFile manifest = new NewFile(path.toString(), STORE, Cipher.CHACHA20_POLY1305);
    try (ChannelFile output = new ChannelFile(FileChannel.open(path, CREATE_NEW, WRITE));
        LogWriter log = LogWriter.create(output, manifest, KEYS)) {
      Samples.grow(log, 50_000);
      output.append(new byte[] {1, 2, 3}, 0, 3);
    }
    try (FileChannel channel = FileChannel.open(path, READ, WRITE);
        ChannelFile both = new ChannelFile(channel.position(channel.size()));
        LogWriter log = LogWriter.reopen(both, both, new FileName(path.toString()), STORE, KEYS)) {
      Samples.grow(log, 5);
      log.finish();
    }

    ShieldFile reader = ShieldFile.open(path, STORE, KEYS);
    assertThat(reader.newInputStream().readAllBytes()).isEqualTo(content(0, 50_005));
    reader.close();

    assertRefused(Reason.CLOSED, reader::length);
    assertThat(Classification.of(path).kind()).isEqualTo(Kind.ENCRYPTED);
    assertThat(ShieldFile.verify(path, STORE, KEYS).sealed()).isTrue();
    assertThatThrownBy(() -> ShieldFile.open(folder, STORE, KEYS)).isInstanceOf(IOException.class);
  }
}
