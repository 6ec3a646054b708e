package org.shieldkv.internal.kms;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.keys.Keyring;
import org.shieldkv.testing.Fuzzer;

/**
 * Whoever controls the storage chooses the key ids. No source may take one that it did not issue.
 */
@Tag("extended")
public class KeyIdFuzzTest {

  private static final String STORE = "default";
  private static final byte[] KMS_SEED = new byte[KmsKeyId.SEED_BYTES];

  private static List<KeySource> sources;

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    Fuzzer fuzzer = new Fuzzer(KeyIdFuzzTest.class, scratch);
    Keyring.create(keyring(scratch.resolve("ring"))).close();
    List<KeyId> issued = new ArrayList<>();
    for (KeySource source : open(scratch.resolve("ring"))) {
      try (source) {
        issued.add(source.issue(STORE).id());
      }
    }
    issued.add(
        KmsKeyId.of("db", "db@7", new byte[KmsKeyId.IV_BYTES], KMS_SEED)
            .derive(KMS_SEED, STORE)
            .id());
    for (KeyId id : issued) {
      fuzzer.seed(id.toBytes());
      Files.createFile(scratch.resolve(id.fingerprint()));
    }

    fuzzer.run(500_000);
  }

  public static void fuzzerInitialize() {
    sources = open(Fuzzer.scratch("ring"));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length == 0 || input.length > KeyId.MAX_BYTES) {
      return;
    }
    KeyId id = KeyId.of(input);
    sources.forEach(source -> issuedOrRefused(() -> source.resolve(STORE, id)));
    issuedOrRefused(() -> KmsKeyId.parse("db", id).confirm(KMS_SEED, STORE, id));
  }

  private static void issuedOrRefused(Supplier<DataKey> resolving) {
    try (DataKey key = resolving.get()) {
      assertThat(Fuzzer.scratch(key.id().fingerprint())).exists();
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.KEY);
      assertThat(refusal.getMessage().chars()).noneMatch(Character::isISOControl);
    }
  }

  private static List<KeySource> open(Path ring) {
    return List.of(
        keyring(ring).openKeySource(),
        ShieldSettings.builder().key(new byte[32]).build().openKeySource());
  }

  private static ShieldSettings keyring(Path file) {
    return ShieldSettings.builder()
        .keyring(file)
        .passphrase("a passphrase for tests".toCharArray())
        .build();
  }
}
