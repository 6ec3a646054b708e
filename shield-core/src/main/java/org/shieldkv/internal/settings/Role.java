package org.shieldkv.internal.settings;

/** The values of {@code shield.server.roles}. */
public enum Role {
  KEYS,
  COMPACTION,
  STORE
}
