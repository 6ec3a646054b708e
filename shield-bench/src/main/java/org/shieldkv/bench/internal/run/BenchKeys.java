package org.shieldkv.bench.internal.run;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Workload;
import org.shieldkv.keys.Keyring;
import org.shieldkv.ycsb.internal.process.ScratchFolder;

/** Throw-away key sources, as the settings that name them. */
final class BenchKeys implements Closeable {
  private final Path secret;
  private final Path keyring;
  private @Nullable DistantService service;

  BenchKeys(ScratchFolder scratch) throws IOException {
    this.secret = scratch.newSecret("secret");
    this.keyring = scratch.path().resolve("keyring");
  }

  /**
   * A key source is asked once for each file, so it matters only where files are opened in bulk.
   * That workload gets a keyring, and the others are spared its passphrase derivation.
   */
  Map<String, String> settingsFor(Contender contender, Case subject) throws IOException {
    if (!contender.isShield()) {
      return Map.of();
    }
    if (contender == Contender.SHIELD_SERVICE || !subject.isLocal()) {
      if (service == null) {
        service = new DistantService(keyring.resolveSibling("service"), secret);
      }
      return service.hostSettings(subject.isLocal());
    }
    if (subject.workload() != Workload.OPEN_FILES) {
      return Map.of("shield.key.file", secret.toString());
    }
    if (!Files.exists(keyring)) {
      Keyring.create(ShieldSettings.builder().keyring(keyring).passphraseFile(secret).build())
          .close();
    }
    return Map.of(
        "shield.keyring", keyring.toString(), "shield.passphrase.file", secret.toString());
  }

  @Override
  public void close() throws IOException {
    if (service != null) {
      service.close();
    }
  }
}
