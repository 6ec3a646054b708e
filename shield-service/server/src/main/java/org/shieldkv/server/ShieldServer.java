package org.shieldkv.server;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.function.Function;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.Server;
import org.shieldkv.server.internal.keys.state.StateChanges;
import org.shieldkv.server.internal.keys.state.StateCipher;
import org.shieldkv.server.internal.keys.storage.StateConfig;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.stored.State;

/**
 * The server of {@code shield serve}. In the keys role ({@code docs/guides/key-service.md}) its own
 * key source seals its state. In the compaction role ({@code docs/guides/offloading.md}) it has
 * none. The store role ({@code docs/guides/guarded-store.md}) serves records by Ranger's policies.
 * Failures are a {@link ShieldException}.
 */
public final class ShieldServer implements AutoCloseable {
  private final Server server;

  private ShieldServer(Server server) {
    this.server = server;
  }

  /**
   * Creates the state of a new service, once for all its replicas. Starting never does that, or a
   * server that had lost its state would issue keys as if nothing had happened.
   */
  public static void initialize(ShieldSettings settings) {
    create(settings, cipher -> StateChanges.first(Instant.now()));
  }

  /** Creates the state from a {@link ServiceAdmin#backup}. It never replaces one. */
  public static void restore(ShieldSettings settings, Path backup) {
    String what = "Backup " + Printable.of(backup);
    ByteString sealed;
    try {
      sealed = ByteString.copyFrom(SmallFiles.read(backup, Limits.MAX_REPLY_BYTES));
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, what + " cannot be read: " + IoErrors.cause(e), e);
    }

    create(settings, cipher -> StateChanges.restored(cipher.open(sealed, what), Instant.now()));
  }

  /** Returns once the server listens. */
  public static ShieldServer start(ShieldSettings settings) {
    return new ShieldServer(Server.start(settings, null));
  }

  /** The port of {@code shield.server.listen}, or the one that was chosen for port 0. */
  public int port() {
    return server.port();
  }

  /** The same for {@code shield.server.metrics}. */
  public OptionalInt metricsPort() {
    return server.metricsPort();
  }

  /** Stops the server. It may be called more than once. */
  @Override
  public void close() {
    server.close();
  }

  private static void create(ShieldSettings settings, Function<StateCipher, State> state) {
    try (KeySource keys = ConfiguredKeySource.openWithoutSpares(settings);
        StateStorage storage = StateStorage.open(StateConfig.of(settings))) {
      StateCipher cipher = new StateCipher(keys);
      if (!storage.create(cipher.seal(state.apply(cipher)))) {
        throw new ShieldException(
            Reason.CONFLICT,
            storage
                + " holds a service's state, and replacing it would lose its keys; use it, or name another place");
      }
    }
  }
}
