package org.shieldkv.ranger.internal.bundle;

import java.util.List;
import java.util.Optional;

/** Where bundles come from. For one thread at a time. */
public interface BundleSource extends AutoCloseable {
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
}
