package org.shieldkv.cli.internal.store;

import java.io.IOException;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.client.GuardedStore;

/** A command that works as the user of {@code shield.tls.certificate} on a guarded store. */
abstract class StoreSubcommand extends Subcommand {
  abstract void use(GuardedStore store) throws IOException;

  @Override
  protected final void run() throws IOException {
    try (GuardedStore store = GuardedStore.connect(settings())) {
      use(store);
    }
  }
}
