package org.shieldkv.ranger.internal.enforcement;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.engine.Rules;

/**
 * What a server with these settings would make of its policies, if it had had none before.
 *
 * @param mistakes those of the rules, and of the source
 */
public record PolicyPreview(AcceptedBundle accepted, Rules rules, List<String> mistakes) {
  /**
   * It fails where a server would refuse the bundle. A file is a draft, whose signatures and date
   * are not checked, if the settings name no signers.
   *
   * @param file takes the place of the source that the settings name
   */
  public static PolicyPreview run(SettingValues values, @Nullable Path file) {
    InstantSource clock = InstantSource.system();
    if (file == null && values.get(Setting.RANGER_URL).isPresent()) {
      try (BundleSource admin = BundleSource.of(values, clock)) {
        return run(values, admin, clock);
      }
    }
    Path path =
        file != null
            ? file
            : values.require(Setting.POLICY_FILE, "Without --file or shield.ranger.url, this");
    if (values.get(Setting.POLICY_SIGNERS).isPresent()) {
      return run(values, new FileSource(path, values, clock), clock);
    }
    Bundle draft = SignedBundle.read(path).bundle();
    Rules rules = Rules.compile(draft, null);
    return new PolicyPreview(new AcceptedBundle(draft, List.of(), List.of()), rules, rules.mistakes());
  }

  private static PolicyPreview run(SettingValues values, BundleSource source, InstantSource clock) {
    CurrentBundle keeper = new CurrentBundle(values, new NoMemory(), clock);
    AcceptedBundle accepted = keeper.takeFrom(source).orElseThrow();
    return new PolicyPreview(accepted, keeper.rules().orElseThrow(), keeper.mistakes());
  }

  private static final class NoMemory implements PolicyStorage {
    @Override
    public Optional<Standing> standing() {
      return Optional.empty();
    }

    @Override
    public byte[] bundle() {
      throw new IllegalStateException("There is no standing");
    }

    @Override
    public void keep(Standing standing, byte[] bundle) {}

    @Override
    public void keep(Standing standing) {}
  }
}
