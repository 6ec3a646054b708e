package org.shieldkv.client.internal.store;

import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.Stamp;
import org.shieldkv.internal.text.Printable;

/** Compares what a server is with what a client has seen. Both ends do. */
public final class Stamps {
  private Stamps() {}

  public static void requireNotBehind(Stamp server, Stamp seen) {
    if (!seen.getStore().equals(server.getStore())) {
      throw new ShieldException(
          Reason.SETTINGS,
          "This server has the store \"%s\", and the client's shield.store is \"%s\""
              .formatted(Printable.of(server.getStore()), Printable.of(seen.getStore())));
    }
    boolean same = seen.getInstance().equals(server.getInstance());
    if (!seen.getInstance().isEmpty()
        && (!same
            || Long.compareUnsigned(server.getVersion(), seen.getVersion()) < 0
            || Long.compareUnsigned(server.getLabelVersion(), seen.getLabelVersion()) < 0)) {
      throw new RollbackException(
          "The server of store \"" + Printable.of(server.getStore()) + "\"",
          describe(seen) + ", or later, which this client has seen",
          same ? describe(server) : "another store of that name",
          "if it was restored or replaced on purpose, run 'shield store forget' on the client");
    }
  }

  private static String describe(Stamp stamp) {
    return "version " + stamp.getVersion() + " with labels of version " + stamp.getLabelVersion();
  }
}
