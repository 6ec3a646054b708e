package org.shieldkv.ranger.internal.enforcement;

import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ranger.internal.admin.AdminClient;
import org.shieldkv.ranger.internal.admin.Downloads;
import org.shieldkv.ranger.internal.bundle.Bundle;

/** Where bundles come from. For one thread at a time. */
interface BundleSource extends AutoCloseable {
  /** Returns the same object as before if nothing has changed. It is authentic, but may be old. */
  Bundle latest();

  /** Whether an answer shows that the bundle is still the newest. A file's does not. */
  boolean isLive();

  /** Who has signed the bundle that {@link #latest} returned last. */
  default List<String> signers() {
    return List.of();
  }

  /** Why the bundle that {@link #latest} returned last may lack some edits, if it may. */
  default Optional<String> problem() {
    return Optional.empty();
  }

  /** Tells it that a signed file is in force until its first answer. */
  default void fallBackOn(Bundle file) {}

  /** Tells it, before its first use, what an earlier run had last. */
  default void resume(Bundle stored) {}

  @Override
  default void close() {}

  /** Ranger Admin if the settings name one, and otherwise the signed file. */
  static BundleSource of(PoliciesConfig config, InstantSource clock) {
    if (config.admin().isEmpty()) {
      return new FileSource(
          config.requireFile("A server without shield.ranger.url"), config, clock);
    }
    Downloads downloads = new Downloads(new AdminClient(config.admin().get()), config.service());
    return new BundleSource() {
      @Override
      public Bundle latest() {
        return downloads.latest();
      }

      @Override
      public boolean isLive() {
        return true;
      }

      @Override
      public Optional<String> problem() {
        return downloads.problem();
      }

      @Override
      public void fallBackOn(Bundle file) {
        downloads.fallBackOn(file);
      }

      @Override
      public void resume(Bundle stored) {
        downloads.resume(stored);
      }

      @Override
      public void close() {
        downloads.close();
      }
    };
  }
}
