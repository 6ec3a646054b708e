package org.shieldkv.ranger.internal.feed;

import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.ranger.internal.admin.AdminClient;
import org.shieldkv.ranger.internal.admin.Downloads;
import org.shieldkv.ranger.internal.bundle.Bundle;

/** Where bundles come from. For one thread at a time. */
interface Source {
  /** Returns the same object as before if nothing has changed. It is authentic, but may be old. */
  Bundle latest();

  /** Whether an answer shows that the bundle is still the newest. A file's does not. */
  boolean isLive();

  static Source admin(SettingValues values) {
    Downloads downloads = new Downloads(new AdminClient(values), values.rangerService());
    return new Source() {
      @Override
      public Bundle latest() {
        return downloads.latest();
      }

      @Override
      public boolean isLive() {
        return true;
      }
    };
  }
}
