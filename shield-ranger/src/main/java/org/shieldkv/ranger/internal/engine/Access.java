package org.shieldkv.ranger.internal.engine;

import java.util.Locale;

/** The access types of the service definition. */
public enum Access {
  READ,
  WRITE,
  DELETE,
  /** To create a label, and to move or merge it, which changes who may read its records. */
  ADMIN,
  /** To be given data keys by the key service. */
  KEY;

  private final String word = name().toLowerCase(Locale.ROOT);

  /** The resource below the store that it is granted on. */
  public String resource() {
    return this == KEY ? "keys" : "label";
  }

  @Override
  public String toString() {
    return word;
  }
}
