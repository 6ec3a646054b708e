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
  record Confirmation(int epoch, Instant confirmed) {}

  Optional<Confirmation> confirmation();

  /** Called only if there is a confirmation. */
  byte[] bundle();

  /** Replaces both, durably and as one. */
  void keep(Confirmation confirmation, byte[] bundle);

  /** Durably replaces the confirmation of the same bundle. */
  void keep(Confirmation confirmation);
}
