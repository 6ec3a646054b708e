package org.shieldkv.internal.pki;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

/** An administrator, who approves with the key of {@code shield.tls.key.file}. */
public final class ApprovalSigner {
  private final PublicKey publicKey;
  private final PrivateKey privateKey;

  public ApprovalSigner(ShieldSettings settings) {
    IdentityConfig identity = IdentityConfig.of(settings, "Signing");
    X509Certificate own = Pem.certificates(identity.certificate()).get(0);
    publicKey = own.getPublicKey();
    privateKey = Pem.privateKey(identity.key());
    if (!Certificates.isKeyOf(own, privateKey)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The key in shield.tls.key.file does not belong to shield.tls.certificate");
    }
  }

  /** Returns {@code others} with this administrator's approval, in place of any earlier one. */
  public List<Approval> join(List<Approval> others, String purpose, byte[] digest) {
    String id = Approval.idOf(publicKey);
    List<Approval> all = new ArrayList<>(others);
    all.removeIf(approval -> approval.key().equals(id));
    try {
      byte[] signature = Certificates.sign(privateKey, Approval.message(purpose, digest));
      all.add(new Approval(id, Base64.getEncoder().encodeToString(signature)));
    } catch (GeneralSecurityException e) {
      throw new ShieldException(Reason.UNSUPPORTED, "This JVM cannot sign with that key: " + e, e);
    }
    return List.copyOf(all);
  }
}
