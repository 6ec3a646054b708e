package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.rocksdb.Options;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.proofs.Answer;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.VerifiableReplica;
import org.shieldkv.rocksdb.VerifiableStore;

/**
 * A certificate log keyed by host name. The log signs digests, a mirror that nobody trusts answers
 * queries, a browser's auditor checks one host, and a domain's monitor downloads only its own.
 */
public final class TransparencyLog {
  private static final int OTHER_HOSTS = 20_000;
  private static final String NAME = "certificates";

  private TransparencyLog() {}

  /** Takes an empty folder to work in. */
  public static void main(String[] args) throws GeneralSecurityException {
    Path folder = Path.of(args[0]);
    String path = folder.resolve("log").toString();
    KeyPair signer = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    byte[] fileKey = new byte[32];
    new SecureRandom().nextBytes(fileKey);
    ShieldSettings settings =
        ShieldSettings.builder().key(fileKey).anchor("file://" + folder.resolve("anchor")).build();

    try (ShieldEnv shield = ShieldEnv.open(settings);
        ShieldEnv mirrorShield = ShieldEnv.open(ShieldSettings.builder().key(fileKey).build());
        Options options = new Options().setCreateIfMissing(true);
        VerifiableStore log = VerifiableStore.open(shield, options, path, NAME);
        VerifiableReplica mirror =
            VerifiableReplica.openSecondary(
                mirrorShield, options, path, NAME, folder.resolve("mirror").toString())) {
      for (int i = 0; i < OTHER_HOSTS; i++) {
        log.put(keyOf("www.site" + i + ".test"), fingerprintOf("certificate " + i));
      }
      log.put(keyOf("www.shop.example"), fingerprintOf("the shop's first"));
      Instant issued = log.put(keyOf("mail.shop.example"), fingerprintOf("the shop's mail"));
      log.publish(signer.getPrivate());
      mirror.catchUp();

      // From here on, a client has nothing but the public key.
      Verifier auditor = new Verifier(signer.getPublic(), "default/" + NAME);
      Digest first = auditor.accept(mirror.digest().orElseThrow());
      Query www = Query.key(keyOf("www.shop.example"));
      byte[] firstProof = mirror.prove(first.sequence(), www);
      check(
          holds(first.check(www, firstProof), "the shop's first"),
          "The auditor finds the certificate that it was shown, in "
              + firstProof.length
              + " bytes");
      Query unknown = Query.key(keyOf("login.shop.example"));
      check(
          ask(mirror, first, unknown).records().isEmpty(),
          "A certificate that was never logged is proved absent");

      log.put(keyOf("www.shop.example"), fingerprintOf("the shop's second"));
      log.delete(keyOf("mail.shop.example"));
      log.put(keyOf("pay.shop.example"), fingerprintOf("one that the shop never ordered"));
      Digest second = auditor.refresh(nonce -> log.digest(signer.getPrivate(), nonce));
      mirror.catchUp();

      check(
          isRefused(() -> second.check(www, firstProof))
              && isRefused(() -> auditor.accept(first.toBytes())),
          "A mirror cannot pass the replaced certificate off as current");
      Query mail = Query.key(keyOf("mail.shop.example"));
      check(
          ask(mirror, second, mail).deleted(mail.from()).isPresent()
              && holds(ask(mirror, second, mail.at(issued)), "the shop's mail"),
          "The revoked certificate is proved deleted, and valid before that");

      monitor(mirror, new Verifier(signer.getPublic(), "default/" + NAME));
    }
  }

  private static void monitor(VerifiableReplica mirror, Verifier verifier)
      throws GeneralSecurityException {
    Digest digest = verifier.accept(mirror.digest().orElseThrow());
    Query domain = Query.prefix(keyOf("shop.example"));
    byte[] proof = mirror.prove(digest.sequence(), domain);
    byte[] ordered = fingerprintOf("the shop's second");
    List<String> strangers =
        digest.check(domain, proof).records().stream()
            .filter(record -> !Arrays.equals(record.value(), ordered))
            .map(record -> new String(record.key(), UTF_8))
            .toList();
    check(
        strangers.equals(List.of("example.shop.pay.")),
        "The monitor finds the misissued certificate in %s bytes, and skips %s other hosts"
            .formatted(proof.length, OTHER_HOSTS));

    byte[] partial = mirror.prove(digest.sequence(), Query.prefix(keyOf("www.shop.example")));
    check(isRefused(() -> digest.check(domain, partial)), "A mirror that leaves it out is caught");
  }

  private static Answer ask(VerifiableReplica mirror, Digest digest, Query query) {
    return digest.check(query, mirror.prove(digest.sequence(), query));
  }

  /** With its labels reversed, so that a domain and all under it are one range. */
  private static byte[] keyOf(String host) {
    List<String> labels = new ArrayList<>(List.of(host.split("\\.")));
    Collections.reverse(labels);
    return (String.join(".", labels) + ".").getBytes(UTF_8);
  }

  private static byte[] fingerprintOf(String certificate) throws GeneralSecurityException {
    return MessageDigest.getInstance("SHA-256").digest(certificate.getBytes(UTF_8));
  }

  private static boolean holds(Answer answer, String certificate) throws GeneralSecurityException {
    return Arrays.equals(answer.value().orElse(null), fingerprintOf(certificate));
  }

  private static boolean isRefused(Runnable step) {
    try {
      step.run();
      return false;
    } catch (ShieldException e) {
      return e.reason() == ShieldException.Reason.DAMAGED
          || e.reason() == ShieldException.Reason.ROLLBACK;
    }
  }

  private static void check(boolean condition, String claim) {
    if (!condition) {
      throw new IllegalStateException("Not true: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
