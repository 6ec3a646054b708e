package org.shieldkv.internal.pki;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/**
 * The administrators of {@code shield.policy.signers}, and how many of them must agree. They count
 * by their public keys, so two certificates for one key are one signer, and none expires.
 */
public final class ApprovalQuorum {
  /** The subject of the first certificate of each key. */
  private final Map<PublicKey, String> keys = new LinkedHashMap<>();

  private final int quorum;

  /** {@code user} is what needs them, for the message if they are not set. */
  public ApprovalQuorum(Optional<QuorumConfig> given, String user) {
    QuorumConfig config =
        given.orElseThrow(
            () ->
                new ShieldException(
                    Reason.SETTINGS, user + " needs shield.policy.signers; set it"));
    for (X509Certificate signer : Pem.certificates(config.signers())) {
      keys.putIfAbsent(signer.getPublicKey(), signer.getSubjectX500Principal().getName());
    }
    quorum = config.quorum().orElse(keys.size() / 2 + 1);
    if (quorum > keys.size()) {
      throw new ShieldException(
          Reason.SETTINGS,
          "shield.policy.quorum is %s, but shield.policy.signers has only %s different keys"
              .formatted(quorum, keys.size()));
    }
  }

  /**
   * Returns the subjects of those who have approved {@code what}, and fails with {@link
   * Reason#DENIED} if they are too few.
   */
  public List<String> require(
      String what, String purpose, byte[] digest, List<Approval> approvals) {
    if (approvals.size() > Approval.MAX_COUNT) {
      throw new ShieldException(
          Reason.DENIED, what + " has over " + Approval.MAX_COUNT + " signatures");
    }
    List<String> valid =
        keys.keySet().stream()
            .filter(key -> approvals.stream().anyMatch(each -> each.isBy(key, purpose, digest)))
            .map(keys::get)
            .toList();
    if (valid.size() < quorum) {
      throw new ShieldException(
          Reason.DENIED,
          "%s is signed, as it is now, by %s of those in shield.policy.signers, and needs %s"
              .formatted(what, valid.size(), quorum));
    }
    return valid;
  }
}
