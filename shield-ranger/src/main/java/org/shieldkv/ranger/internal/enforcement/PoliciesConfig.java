package org.shieldkv.ranger.internal.enforcement;

import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.pki.QuorumConfig;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.ranger.internal.admin.AdminClient;
import org.shieldkv.ranger.internal.admin.AdminConfig;
import org.shieldkv.ranger.internal.admin.Downloads;
import org.shieldkv.ranger.internal.bundle.BundleSource;

/**
 * Where a server gets its policies from, and how long they hold.
 *
 * @param file the signed file, which is only a fallback if there is an {@code admin}
 * @param audit the file with the settings of Ranger's audit destinations
 */
public record PoliciesConfig(
    String service,
    Optional<AdminConfig> admin,
    Optional<Path> file,
    Optional<QuorumConfig> signers,
    Duration poll,
    Duration maxAge,
    int epoch,
    Optional<Path> audit) {
  public static PoliciesConfig of(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    Optional<AdminConfig> admin =
        values.get(Setting.RANGER_URL).map(url -> AdminConfig.of(settings));
    return new PoliciesConfig(
        AdminConfig.serviceIn(settings),
        admin,
        values.get(Setting.POLICY_FILE),
        QuorumConfig.of(settings),
        values.get(Setting.POLICY_POLL).orElse(Duration.ofSeconds(5)),
        values.get(Setting.POLICY_MAX_AGE).orElse(Duration.ofDays(admin.isPresent() ? 1 : 90)),
        values.get(Setting.POLICY_EPOCH).orElse(0),
        values.get(Setting.RANGER_AUDIT));
  }

  /** Ranger Admin if the settings name one, and otherwise the signed file. */
  BundleSource openSource(InstantSource clock) {
    return admin.isPresent()
        ? new Downloads(new AdminClient(admin.get()), service)
        : new FileSource(requireFile("A server without shield.ranger.url"), this, clock);
  }

  /** {@code user} is what needs it, for the message if it is not set. */
  Path requireFile(String user) {
    return file.orElseThrow(
        () -> new ShieldException(Reason.SETTINGS, user + " needs shield.policy.file; set it"));
  }
}
