package org.shieldkv.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.internal.format.Samples.KEYS;
import static org.shieldkv.internal.format.Samples.STORE;
import static org.shieldkv.internal.format.Samples.content;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

class HeaderTest {
  private static Kind kindOf(MemoryFile file) throws IOException {
    return Classification.of(file, file.path).kind();
  }

  @Test
  void aHeaderIsDescribedWithoutAKey() throws IOException {
    MemoryFile file = Samples.chunked(Cipher.CHACHA20_POLY1305, 10);

    FileHeader header = Classification.of(file, "renamed").header().orElseThrow();

    assertThat(header.store()).isEqualTo(STORE);
    assertThat(header.name()).isEqualTo("000001.sst");
    assertThat(header.keyId()).isEqualTo(Samples.KEY_ID);
    assertThat(header.cipher()).isEqualTo(Cipher.CHACHA20_POLY1305);
    assertThat(header.layout()).isEqualTo(Layout.CHUNKED);
  }

  @Test
  void aFlipAnywhereInAHeaderIsDamageAndNeverPlaintext() throws IOException {
    MemoryFile file = Samples.log("000001.log", 10);
    for (int position = 0; position < FileHeader.BYTES; position++) {
      assertThat(kindOf(file.flipped(position))).as("at %s", position).isEqualTo(Kind.DAMAGED);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16, 1023, 1024, 5000})
  void otherBytesArePlaintext(int length) throws IOException {
    MemoryFile file = new MemoryFile("CURRENT");
    file.bytes = content(1, length);

    assertThat(kindOf(file)).isEqualTo(Kind.PLAINTEXT);
    assertRefused(Reason.PLAINTEXT, file::open).hasMessageContaining("shield.plaintext=read");
  }

  @ParameterizedTest
  @ValueSource(strings = {"db/000007.log", "LOG", "LOG.old.1700000000", "data_db_LOG"})
  void aLogCutAnywhereInItsHeaderIsEmpty(String name) throws IOException {
    MemoryFile file = Samples.log(name, 10);
    for (int size = 0; size < FileHeader.BYTES; size++) {
      assertThat(kindOf(file.resized(size))).isEqualTo(Kind.UNFINISHED);
      assertThat(file.resized(size).readAll()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MANIFEST-000001", "CURRENT", "000001.sst", "000001.blob", "CATALOG"})
  void anyOtherUnfinishedFileIsDamaged(String name) throws IOException {
    assertRefused(Reason.DAMAGED, Samples.log(name, 10).resized(700)::open);
    assertRefused(Reason.DAMAGED, new MemoryFile(name)::open);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 512})
  void aBlankHalfIsACrashUnlessTheLogShowsASync(int half) throws IOException {
    MemoryFile unsynced = new MemoryFile("000001.log");
    try (LogWriter log = unsynced.createLog()) {
      Samples.grow(log, 40_000);
    }

    assertThat(unsynced.zeroed(half, 512).length()).isZero();
    assertThat(unsynced.zeroed(half, 512).verify().unreadableBytes()).isGreaterThan(39_000);
    assertRefused(Reason.DAMAGED, Samples.log("000001.log", 10).zeroed(half, 512)::open);
  }

  @ParameterizedTest
  @CsvSource({"000001.log,000002.log", "000001.blob,000002.blob", "CURRENT,MANIFEST-000002"})
  void aBoundNameRefusesAFileThatWasCreatedAsAnother(String created, String opened)
      throws IOException {
    assertRefused(Reason.DAMAGED, Samples.log(created, 10).copyAs("db/" + opened)::open)
        .hasMessageContaining("created as " + created);
  }

  @ParameterizedTest
  @CsvSource({".000001.log.tmp,000001.log", "a/000001.log,b/000001.log", "000003.dbtmp,CURRENT"})
  void theRenamesThatRocksDbMakesAreAccepted(String created, String opened) throws IOException {
    assertThat(Samples.log(created, 10).copyAs(opened).readAll()).isEqualTo(content(0, 10));
  }

  @Test
  void aFileOfAnotherStoreIsRefusedWithEscapedNames() throws IOException {
    MemoryFile file = Samples.log("LOG", 10);

    assertRefused(Reason.KEY, () -> ShieldFile.open(file, "a\nb", "x\033[2J", KEYS))
        .hasMessageContainingAll("a\\u000ab", "x\\u001b[2J", STORE, "shield.store");
  }

  @Test
  void namesAreLimitedInBytes() throws IOException {
    String longest = "é".repeat(127) + "x";

    assertThat(Samples.log(longest, 1).readAll()).hasSize(1);
    assertRefused(Reason.UNSUPPORTED, () -> Samples.log(longest + "x", 1))
        .hasMessageContaining("1 to 255");
  }

  @Test
  void aFailingKeySourceNeverMakesAFileLookDamaged() throws IOException {
    MemoryFile file = Samples.log("LOG", 10);
    KeySource broken =
        new KeySource() {
          @Override
          public DataKey issue(String store) {
            throw new ShieldException(Reason.DAMAGED, "The keyring is damaged");
          }

          @Override
          public DataKey resolve(String store, KeyId id) {
            return issue(store);
          }
        };

    assertRefused(Reason.KEY, () -> ShieldFile.verify(file, "LOG", STORE, broken))
        .hasMessageContainingAll("LOG", "The keyring is damaged");
  }
}
