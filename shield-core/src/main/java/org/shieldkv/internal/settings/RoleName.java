package org.shieldkv.internal.settings;

/** The values of {@code shield.server.roles}. */
public enum RoleName {
  KEYS,
  COMPACTION,
  STORE
}
