package org.shieldkv.internal.kms;

import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.internal.remote.RemoteKeys;

/** Loads without Hadoop, so that it can say that Hadoop is missing. */
public final class KmsProvider implements RemoteKeys.Provider {
  @Override
  public Issuer kind() {
    return Issuer.KMS;
  }

  @Override
  public RemoteKeys connect(ShieldSettings settings) {
    try {
      return KmsKeys.connect(settings);
    } catch (NoClassDefFoundError e) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "shield.kms needs org.apache.hadoop:hadoop-common on the class path; add that dependency",
          e);
    }
  }
}
