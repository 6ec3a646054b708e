package org.shieldkv.ranger.internal.enforcement;

import java.time.Instant;
import java.util.Optional;

/** Where a server keeps the policies in force, out of reach of whoever controls its storage. */
public interface PolicyStorage {
  /**
   * What is known of the bundle.
   *
   * @param epoch the {@code shield.policy.epoch} under which it was accepted
   * @param confirmed when its source last vouched for it
   */
  record Standing(int epoch, Instant confirmed) {}

  Optional<Standing> standing();

  /** Called only if there is a standing. */
  byte[] bundle();

  /** Replaces both, durably and as one. */
  void keep(Standing standing, byte[] bundle);

  /** Durably replaces the standing of the same bundle. */
  void keep(Standing standing);
}
