package org.shieldkv.client.internal;

import java.time.Duration;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/** The key service's replicas, and how long a call to them may take. */
public record ServiceConfig(List<Address> replicas, Duration timeout) {
  /** {@code user} is what needs the service, for the message if it is not set. */
  public static ServiceConfig of(ShieldSettings settings, String user) {
    SettingValues values = SettingValues.of(settings);
    return new ServiceConfig(values.require(Setting.SERVICE, user), values.serviceTimeout());
  }
}
