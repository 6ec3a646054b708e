package org.shieldkv.hadoop.internal;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.security.token.DelegationTokenIssuer;
import org.apache.hadoop.util.KMSUtil;
import org.shieldkv.internal.kms.KmsConfig;

/** Gives jobs delegation tokens for the KMS of {@code shield.kms}. */
public record KmsTokens(KeyProvider provider) implements Closeable {
  /** Empty without a KMS. */
  public static Optional<DelegationTokenIssuer> issuerOf(Mount mount) throws IOException {
    URI kms = KmsConfig.providerIn(mount.settings()).orElse(null);
    if (kms == null) {
      return Optional.empty();
    }
    KmsTokens tokens =
        mount.attachment(
            KmsTokens.class,
            () -> new KmsTokens(KMSUtil.createKeyProviderFromUri(mount.configuration(), kms)));
    return tokens.provider instanceof DelegationTokenIssuer issuer
        ? Optional.of(issuer)
        : Optional.empty();
  }

  @Override
  public void close() throws IOException {
    provider.close();
  }
}
