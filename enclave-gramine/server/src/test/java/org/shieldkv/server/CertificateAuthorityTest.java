package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.DAY;
import static org.shieldkv.server.Deployment.assertRefused;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.pki.Pem;

class CertificateAuthorityTest {
  @TempDir Path temp;

  @Test
  void nothingIsOverwrittenAndKeysAreForTheirOwnerOnly() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create(temp);
    CertificateAuthority.Issued issued = authority.issue("DB1", List.of(), DAY);
    String before = Files.readString(issued.key()) + Files.readString(temp.resolve("ca.key"));

    assertRefused(Reason.CONFLICT, () -> CertificateAuthority.create(temp));
    assertRefused(Reason.CONFLICT, () -> authority.issue("db1", List.of(), DAY))
        .hasMessageContaining("renew");
    assertThat(Files.readString(issued.key()) + Files.readString(temp.resolve("ca.key")))
        .isEqualTo(before);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(issued.key())))
        .isEqualTo("rw-------");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CA", "../up", "a,OU=x", ".hidden", "*", "\u212a"})
  void aNameCannotLeaveTheFolderOrItsField(String name) {
    assertRefused(
        Reason.SETTINGS, () -> CertificateAuthority.create(temp).issue(name, List.of(), DAY));
  }

  @Test
  void aRenewalKeepsKeyAndAddressesAndEndsWithTheAuthority() throws Exception {
    CertificateAuthority.Issued issued =
        CertificateAuthority.create(temp).issue("keys", List.of("Keys.Example.com", "::1"), DAY);
    var old = Pem.certificates(issued.certificate()).get(0);
    Files.delete(issued.key());

    CertificateAuthority.open(temp).renew("keys", Duration.ofDays(100_000));

    var renewed = Pem.certificates(issued.certificate()).get(0);
    assertThat(renewed.getPublicKey()).isEqualTo(old.getPublicKey());
    assertThat(renewed.getSubjectAlternativeNames())
        .hasSize(2)
        .containsExactlyElementsOf(old.getSubjectAlternativeNames());
    assertThat(renewed.getNotAfter())
        .isEqualTo(Pem.certificates(temp.resolve("ca.pem")).get(0).getNotAfter());
  }

  @Test
  void aForeignOrRevokedCertificateIsNotRenewed() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create(temp.resolve("ours"));
    Path ours = authority.issue("db1", List.of(), DAY).certificate();
    byte[] revoked = Files.readAllBytes(ours);
    authority.revoke("db1");
    Path foreign =
        CertificateAuthority.create(temp.resolve("theirs"))
            .issue("db1", List.of(), DAY)
            .certificate();

    for (byte[] certificate : List.of(revoked, Files.readAllBytes(foreign))) {
      Files.write(ours, certificate);
      assertRefused(Reason.CONFLICT, () -> authority.renew("db1", DAY));
    }
  }
}
