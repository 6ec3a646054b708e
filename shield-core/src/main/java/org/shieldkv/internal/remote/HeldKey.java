package org.shieldkv.internal.remote;

import java.time.Duration;
import java.time.Instant;
import org.shieldkv.internal.keys.Secrets;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/**
 * A key that came over the network. Closing it wipes the secret.
 *
 * @param once whether this host will not be given it again
 * @param revision the {@link Standing#revision} under which it was given
 * @param received by this host's clock
 */
public record HeldKey(DataKey key, boolean once, long revision, Instant received)
    implements AutoCloseable {
  public KeyId id() {
    return key.id();
  }

  /** One that is wiped separately. */
  public HeldKey copy() {
    return new HeldKey(
        Secrets.use(key, secret -> new DataKey(id(), secret)), once, revision, received);
  }

  /** A time in the future counts as old, since it shows that the clock cannot be trusted. */
  public boolean isOlderThan(Duration age, Instant now) {
    return Duration.between(received, now).abs().compareTo(age) > 0;
  }

  @Override
  public void close() {
    key.close();
  }
}
