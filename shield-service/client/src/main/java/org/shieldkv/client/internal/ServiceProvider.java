package org.shieldkv.client.internal;

import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.remote.RemoteKeys;

/** What makes {@code shield.service} work once this jar is on the class path. */
public final class ServiceProvider implements RemoteKeys.Provider {
  @Override
  public RemoteKeys connect(ShieldSettings settings) {
    return new ServiceKeys(new Replicas(settings));
  }
}
