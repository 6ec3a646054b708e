package org.shieldkv.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.internal.format.Samples.KEYS;
import static org.shieldkv.internal.format.Samples.STORE;
import static org.shieldkv.internal.format.Samples.content;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.format.Verification.Damage;

class ChunkedLayoutTest {
  @ParameterizedTest
  @EnumSource(Cipher.class)
  void everyLengthAroundAChunkOrBatchBoundaryComesBack(Cipher cipher) throws IOException {
    for (int boundary : new int[] {0, 2048, 4096, 65_536}) {
      for (int length = Math.max(0, boundary - 20); length <= boundary + 20; length++) {
        MemoryFile file = Samples.chunked(cipher, length);

        assertThat(file.readAll()).isEqualTo(content(0, length));
        assertThat(file.length()).isEqualTo(length);
        assertThat(file.size()).isEqualTo(1040 + length + length / 2048 * 16);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void readsAtRandomOffsetsMatchTheContent(Cipher cipher) throws IOException {
    Random random = new Random(1);
    int total = 200_000;
    try (ShieldFile file = Samples.chunked(cipher, total).open()) {
      for (int i = 0; i < 300; i++) {
        int offset = random.nextInt(total + 5000);
        int length = random.nextInt(i % 10 == 0 ? 100_000 : 5000);

        assertThat(Samples.readAt(file, offset, length))
            .isEqualTo(content(offset, Math.max(0, Math.min(length, total - offset))));
      }
      assertThat(file.read(Long.MAX_VALUE, new byte[1], 0, 1)).isEqualTo(-1);
    }
  }

  @Test
  void everyFlipCutAndExtensionIsCaught() throws IOException {
    MemoryFile file = Samples.chunked(Cipher.AES_256_GCM, 2100);
    for (int position = FileHeader.BYTES; position < file.bytes.length; position++) {
      assertRefused(Reason.DAMAGED, file.flipped(position)::readAll);
      assertRefused(Reason.DAMAGED, file.resized(position)::length);
      assertRefused(Reason.DAMAGED, file.resized(file.bytes.length + position - 1023)::length);
    }
  }

  @Test
  void chunksCannotBeMovedOrTakenFromAnotherFile() throws IOException {
    MemoryFile file = Samples.chunked(Cipher.AES_256_GCM, 5000);
    MemoryFile twin = Samples.chunked(Cipher.AES_256_GCM, 5000);

    assertRefused(Reason.DAMAGED, file.spliced(1024, file, 3088, 2064)::readAll);
    assertRefused(Reason.DAMAGED, file.spliced(3088, twin, 3088, 2064)::readAll);
  }

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void aBadChunkReleasesNothingAndLeavesTheOthersReadable(Cipher cipher) throws IOException {
    byte[] buffer = new byte[2048];
    try (ShieldFile file = Samples.chunked(cipher, 5000).flipped(4000).open()) {
      for (int attempt = 0; attempt < 2; attempt++) {
        assertRefused(Reason.DAMAGED, () -> file.read(2048, buffer, 0, buffer.length))
            .hasMessageContainingAll("000001.sst", "position 3088");
      }

      assertThat(buffer).containsOnly(0);
      assertThat(Samples.readAt(file, 0, 2048)).isEqualTo(content(0, 2048));
      assertThat(Samples.readAt(file, 4096, 904)).isEqualTo(content(4096, 904));
    }
  }

  @Test
  void verifyNamesEachBadChunkUpToALimit() throws IOException {
    MemoryFile file = Samples.chunked(Cipher.AES_256_GCM, 100_000);

    Verification two = file.flipped(4000).flipped(8000).verify();

    assertThat(two.damage()).extracting(Damage::position).containsExactly(3088L, 7216L);
    assertThat(two.contentBytes()).isEqualTo(2048);
    assertThat(file.zeroed(1024, 90_000).verify().damage()).hasSize(Verification.MAX_DAMAGE);
  }

  @Test
  void aWriterTakesNothingAfterAFailure() throws IOException {
    MemoryFile file = new MemoryFile("000001.sst");
    try (ChunkedWriter writer = file.createChunked(Cipher.AES_256_GCM)) {
      file.space = 100;
      assertThatThrownBy(() -> writer.append(new byte[70_000], 0, 70_000))
          .hasMessageContaining("No space");
      file.space = Long.MAX_VALUE;

      assertThatThrownBy(() -> writer.append(new byte[1], 0, 1)).isInstanceOf(IOException.class);
      assertThatThrownBy(writer::finish).isInstanceOf(IOException.class);
    }
    assertRefused(Reason.DAMAGED, file::readAll);
  }

  @Test
  void aChunkedFileCannotBeReopenedForWriting() throws IOException {
    assertRefused(Reason.CONFLICT, Samples.chunked(Cipher.AES_256_GCM, 10)::reopenLog);
  }

  @Test
  void chunksPastFourGibibytesAreFound() throws IOException {
    MemoryFile start = Samples.chunked(Cipher.AES_256_GCM, 0).resized(FileHeader.BYTES);
    long index = (5L << 30) / Chunks.CONTENT_BYTES;
    MemoryFile tail = new MemoryFile("tail").resized(100 + Aead.TAG_BYTES);
    FileHeader header = Classification.of(start, start.path).header().orElseThrow();
    try (FileKey key = FileKey.unlock(new FileName(start.path), header, STORE, KEYS)) {
      key.chunkCipher().seal(index, 1, 100, content(0, 100), tail.bytes);
    }
    PositionedInput sparse =
        new PositionedInput() {
          @Override
          public int read(long position, byte[] buffer, int from, int length) {
            return position < FileHeader.BYTES
                ? start.read(position, buffer, from, length)
                : tail.read(position - (1024 + 2064 * index), buffer, from, length);
          }

          @Override
          public long size() {
            return 1024 + 2064 * index + tail.size();
          }
        };

    try (ShieldFile file = ShieldFile.open(sparse, start.path, STORE, KEYS)) {
      assertThat(file.length()).isEqualTo((5L << 30) + 100);
      assertThat(Samples.readAt(file, 5L << 30, 200)).isEqualTo(content(0, 100));
    }
  }
}
