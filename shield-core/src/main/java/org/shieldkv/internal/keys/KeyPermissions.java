package org.shieldkv.internal.keys;

import java.util.Set;

/**
 * What a host may do with one store's keys, as its key service last said.
 *
 * @param revision a random number that changes with every change to the service
 * @param revoked the fingerprints of keys that must no longer be used
 * @param retired the master versions whose keys must not be used, destroyed ones included
 * @param destroyed those of them that cannot come back
 */
public record KeyPermissions(
    long revision,
    boolean mayCreate,
    boolean mayRead,
    Set<String> revoked,
    Set<KeyOrigin> retired,
    Set<KeyOrigin> destroyed) {
  /** Until the service has answered, and for good with one that cannot be asked. */
  public static final KeyPermissions UNKNOWN =
      new KeyPermissions(0, true, true, Set.of(), Set.of(), Set.of());

  public boolean isCutOff() {
    return !mayCreate && !mayRead;
  }

  public boolean refuses(String fingerprint, KeyOrigin origin) {
    return revoked.contains(fingerprint) || retired.contains(origin);
  }

  /** Whether nothing is known to have changed since {@code spare} was issued. */
  public boolean allows(ReceivedKey spare) {
    return mayCreate && (revision == UNKNOWN.revision || revision == spare.revision());
  }
}
