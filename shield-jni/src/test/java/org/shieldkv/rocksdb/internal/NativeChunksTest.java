package org.shieldkv.rocksdb.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.ChunkCipher;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.keys.KeySource;

/** The JDK's ciphers are the oracle for OpenSSL's. */
class NativeChunksTest {
  private static final String STORE = "default";
  private static final int STORED_CHUNK_BYTES = 2064;

  @TempDir Path folder;
  private final KeySource keys =
      ShieldSettings.builder().key(Entropy.bytes(32)).build().openKeySource();
  private int nativeCalls;

  @BeforeAll
  static void load() {
    NativeLibrary.load(null);
  }

  @AfterEach
  void restore() {
    ChunkCipher.accelerateWith(NativeChunks::run);
    keys.close();
  }

  private void useNative(boolean isNative) {
    ChunkCipher.accelerateWith(
        !isNative
            ? null
            : (seals, gcm, key, first, count, length, content, stored) -> {
              nativeCalls++;
              int done = NativeChunks.run(seals, gcm, key, first, count, length, content, stored);
              assertThat(done).isNotNegative();
              return done;
            });
  }

  private Path write(Cipher cipher, byte[] content) throws IOException {
    Path path = folder.resolve(UUID.randomUUID() + ".sst");
    try (ChannelFile output =
        new ChannelFile(
            FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE))) {
      ChunkedWriter writer =
          ChunkedWriter.create(output, new NewFile(path.toString(), STORE, cipher), keys);
      writer.append(content, 0, content.length);
      writer.finish();
    }
    return path;
  }

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void eachReadsWhatTheOtherHasWritten(Cipher cipher) throws IOException {
    for (int length : List.of(0, 1, 2047, 2048, 2049, 65_535, 65_536, 65_537, 300_000)) {
      byte[] content = new byte[length];
      new Random(length).nextBytes(content);
      for (boolean writesNatively : List.of(true, false)) {
        useNative(writesNatively);
        Path path = write(cipher, content);
        useNative(!writesNatively);
        try (ShieldFile file = ShieldFile.open(path, STORE, keys)) {
          assertThat(file.newInputStream().readAllBytes()).isEqualTo(content);
        }
      }
    }
    assertThat(nativeCalls).isPositive();
  }

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void aReadEndsAtTheChunkThatWasChanged(Cipher cipher) throws IOException {
    useNative(true);
    Path path = write(cipher, new byte[70_000]);
    byte[] good = Files.readAllBytes(path);
    for (int chunk : List.of(0, 1, 31, 32, 34)) {
      byte[] changed = good.clone();
      changed[1024 + chunk * STORED_CHUNK_BYTES + 7] ^= 1;
      Files.write(path, changed);
      ByteArrayOutputStream released = new ByteArrayOutputStream();

      try (ShieldFile file = ShieldFile.open(path, STORE, keys)) {
        assertThatThrownBy(() -> file.newInputStream().transferTo(released))
            .hasMessageContaining("chunk")
            .isInstanceOf(ShieldException.class);
      }

      assertThat(released.toByteArray()).isEqualTo(new byte[chunk * 2048]);
      assertThat(ShieldFile.verify(path, STORE, keys).contentBytes()).isEqualTo(chunk * 2048L);
    }
  }
}
