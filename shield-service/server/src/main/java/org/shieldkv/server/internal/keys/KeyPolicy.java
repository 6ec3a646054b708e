package org.shieldkv.server.internal.keys;

import org.shieldkv.client.Right;

/** Decides which host may have which store's keys. A revoked host is refused before it is asked. */
interface KeyPolicy {
  /**
   * Called for every request, from many threads. One that cannot decide throws, which refuses the
   * request and has the host try another replica.
   */
  boolean allows(String host, String store, Right right);

  /** What a host that was refused is told to do. */
  default String remedy() {
    return "an administrator can allow it with 'shield service grant'";
  }
}
