package org.shieldkv.ranger.internal.enforcement;

import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundleSource;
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
  public static PolicyPreview run(PoliciesConfig config, @Nullable Path file) {
    InstantSource clock = InstantSource.system();
    if (file == null && config.admin().isPresent()) {
      try (BundleSource admin = config.openSource(clock)) {
        return run(config, admin, clock);
      }
    }
    Path path =
        file != null ? file : config.requireFile("Without --file or shield.ranger.url, this");
    if (config.signers().isPresent()) {
      return run(config, new FileSource(path, config, clock), clock);
    }
    Bundle draft = SignedBundle.read(path).bundle();
    Rules rules = Rules.compile(draft, null);
    return new PolicyPreview(
        new AcceptedBundle(draft, List.of(), List.of()), rules, rules.mistakes());
  }

  private static PolicyPreview run(
      PoliciesConfig config, BundleSource source, InstantSource clock) {
    CurrentBundle inForce = new CurrentBundle(config, new NoStorage(), clock);
    AcceptedBundle accepted = inForce.takeFrom(source).orElseThrow();
    return new PolicyPreview(accepted, inForce.rules().orElseThrow(), inForce.mistakes());
  }

  private static final class NoStorage implements PolicyStorage {
    @Override
    public Optional<Confirmation> confirmation() {
      return Optional.empty();
    }

    @Override
    public byte[] bundle() {
      throw new IllegalStateException("No bundle was confirmed");
    }

    @Override
    public void keep(Confirmation confirmation, byte[] bundle) {}

    @Override
    public void keep(Confirmation confirmation) {}
  }
}
