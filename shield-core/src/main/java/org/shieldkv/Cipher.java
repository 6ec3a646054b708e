package org.shieldkv;

/** The authenticated cipher of new files. A reader follows each file's header. */
public enum Cipher {
  /** The default, and the faster one on processors with AES instructions. */
  AES_256_GCM,
  CHACHA20_POLY1305
}
