package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.proofs.Answer;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;
import org.shieldkv.rocksdb.internal.proofs.ProofsConfig;

/** An anchored ShieldEnv, a signing key, and stores whose runs are small. */
abstract class VerifiableTestCase extends DatabaseTestCase {
  static final String NAME = "log";

  /** The first test vector of RFC 8032. */
  static final PrivateKey KEY =
      keyOf("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");

  static final PublicKey PUBLIC_KEY =
      Pem.ed25519PublicKey(
          HexFormat.of()
              .parseHex(
                  "302a300506032b6570032100"
                      + "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"));

  static final ProofsConfig SMALL =
      new ProofsConfig(Duration.ofDays(1), 4, 8 << 10, 200, InstantSource.system());

  final Verifier verifier = new Verifier(PUBLIC_KEY, "default/" + NAME);
  ShieldEnv anchored;

  @BeforeEach
  final void anchor() {
    anchored = own(anchoredIn(folder));
  }

  static ShieldEnv anchoredIn(Path folder) {
    return ShieldEnv.open(
        SETTINGS.toBuilder().anchor("file://" + folder.resolve("anchor")).build());
  }

  final VerifiableStore store() {
    return store(SMALL);
  }

  final VerifiableStore store(ProofsConfig tuning) {
    return own(VerifiableStore.open(anchored, plainOptions(), path("db"), NAME, tuning));
  }

  final VerifiableReplica replica(String name) {
    return own(VerifiableReplica.openReadOnly(shield, plainOptions(), path(name), NAME));
  }

  final Digest publish(VerifiableStore store) {
    return verifier.accept(store.publish(KEY));
  }

  static Map<String, String> proved(VerifiableReplica prover, Digest digest, Query query) {
    return mapOf(digest.check(query, prover.prove(digest.sequence(), query)));
  }

  static Map<String, String> mapOf(Answer answer) {
    Map<String, String> records = new TreeMap<>();
    answer.records().forEach(record -> records.put(text(record.key()), text(record.value())));
    return records;
  }

  static Query all() {
    return Query.range(null, null);
  }

  static byte[] bytes(Object text) {
    return text.toString().getBytes(ISO_8859_1);
  }

  static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static PrivateKey keyOf(String seed) {
    try {
      return KeyFactory.getInstance("Ed25519")
          .generatePrivate(
              new EdECPrivateKeySpec(NamedParameterSpec.ED25519, HexFormat.of().parseHex(seed)));
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
