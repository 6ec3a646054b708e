package org.shieldkv.internal.pki;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * The administrators of {@code shield.policy.signers}, and how many of them must agree. They count
 * by their public keys, so two certificates for one key are one signer, and none expires.
 */
public final class Signers {
  private final List<PublicKey> keys;
  private final int quorum;

  /** {@code user} is what needs them, for the message if they are not set. */
  public Signers(SettingValues values, String user) {
    keys =
        Pem.certificates(values.require(Setting.POLICY_SIGNERS, user)).stream()
            .map(X509Certificate::getPublicKey)
            .distinct()
            .toList();
    quorum = values.get(Setting.POLICY_QUORUM).orElse(keys.size() / 2 + 1);
    if (quorum > keys.size()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "shield.policy.quorum is %s, but shield.policy.signers has only %s different keys"
              .formatted(quorum, keys.size()));
    }
  }

  /** Fails with {@link Reason#DENIED} unless enough of them have approved {@code what}. */
  public void require(String what, String purpose, byte[] digest, List<Approval> approvals) {
    if (approvals.size() > Approval.MAX_COUNT) {
      throw new ShieldException(
          Reason.DENIED, what + " has over " + Approval.MAX_COUNT + " signatures");
    }
    long valid =
        keys.stream()
            .filter(key -> approvals.stream().anyMatch(each -> each.isBy(key, purpose, digest)))
            .count();
    if (valid < quorum) {
      throw new ShieldException(
          Reason.DENIED,
          "%s is signed, as it is now, by %s of those in shield.policy.signers, and needs %s"
              .formatted(what, valid, quorum));
    }
  }
}
