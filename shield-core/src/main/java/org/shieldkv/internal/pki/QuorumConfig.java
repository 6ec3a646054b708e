package org.shieldkv.internal.pki;

import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** {@code shield.policy.signers} and {@code shield.policy.quorum}. */
public record QuorumConfig(Path signers, Optional<Integer> quorum) {
  public static Optional<QuorumConfig> of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    return values
        .get(Setting.POLICY_SIGNERS)
        .map(file -> new QuorumConfig(file, values.get(Setting.POLICY_QUORUM)));
  }
}
