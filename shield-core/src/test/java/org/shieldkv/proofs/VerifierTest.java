package org.shieldkv.proofs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

class VerifierTest {
  private static final byte[] NONE = {};

  private final KeyPair keys = pair("Ed25519");
  private final ReferenceStore store = new ReferenceStore();
  private final Verifier verifier = new Verifier(keys.getPublic(), ReferenceStore.NAME);
  private final byte[] hashOfFirst = ReferenceStore.sha256(store.statement(1, 10, new byte[32]));
  private final byte[] first = store.sign(keys.getPrivate(), 1, 10, new byte[32], NONE);

  private static KeyPair pair(String algorithm) {
    try {
      return KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  private byte[] second(long time, byte[] nonce) {
    return store.sign(keys.getPrivate(), 2, time, hashOfFirst, nonce);
  }

  @Test
  void aDigestOlderThanOneSeenIsRefused() {
    verifier.accept(first);
    verifier.accept(first);
    verifier.accept(second(20, NONE));

    assertRefused(Reason.ROLLBACK, () -> verifier.accept(first))
        .isNotInstanceOf(ForkException.class);
    assertThat(verifier.newest().orElseThrow().sequence()).isEqualTo(2);
  }

  @Test
  void twoDigestsWithOneNumberAreAForkAndBothAreKeptAsEvidence() {
    verifier.accept(second(20, NONE));
    verifier.accept(second(20, new byte[] {1}));

    assertThatThrownBy(() -> verifier.accept(second(21, NONE)))
        .isInstanceOfSatisfying(
            ForkException.class,
            fork -> {
              assertThat(fork.seen()).isEqualTo(second(20, new byte[] {1}));
              assertThat(fork.offered()).isEqualTo(second(21, NONE));
            });
  }

  @Test
  void aDigestThatFollowsAnotherThanTheOneSeenIsAFork() {
    verifier.accept(store.sign(keys.getPrivate(), 1, 11, new byte[32], NONE));

    assertThatThrownBy(() -> verifier.accept(second(20, NONE))).isInstanceOf(ForkException.class);
  }

  @Test
  void aRefreshTakesOnlyADigestThatWasSignedForItsOwnNonce() {
    byte[] earlier = verifier.refresh(nonce -> second(20, nonce)).toBytes();

    assertRefused(Reason.ROLLBACK, () -> verifier.refresh(nonce -> earlier))
        .hasMessageContaining("replay");
    assertRefused(
            Reason.ROLLBACK,
            () ->
                verifier.refresh(
                    nonce -> store.sign(keys.getPrivate(), 1, 10, new byte[32], nonce)))
        .hasMessageContaining("older");
  }

  @Test
  void aRefreshThatIsOvertakenDoesNotSetTheVerifierBack() {
    Digest slow =
        verifier.refresh(
            nonce -> {
              verifier.accept(second(20, NONE));
              return store.sign(keys.getPrivate(), 1, 10, new byte[32], nonce);
            });

    assertThat(slow.sequence()).isEqualTo(1);
    assertThat(verifier.newest().orElseThrow().sequence()).isEqualTo(2);
  }

  @Test
  void aDigestWithAnyByteAlteredIsRefused() {
    for (int at = 0; at < first.length; at++) {
      byte[] altered = first.clone();
      altered[at] ^= 1;
      assertThatThrownBy(() -> verifier.accept(altered)).isInstanceOf(ShieldException.class);
    }
    assertThat(verifier.newest()).isEmpty();
  }

  @Test
  void anotherKeyAlgorithmOrStoreIsRefused() {
    assertRefused(
        Reason.DAMAGED,
        () -> new Verifier(pair("Ed25519").getPublic(), ReferenceStore.NAME).accept(first));
    assertRefused(Reason.ARGUMENT, () -> new Verifier(pair("Ed448").getPublic(), "a/b"));
    assertRefused(Reason.KEY, () -> new Verifier(keys.getPublic(), "default/other").accept(first))
        .hasMessageContaining("default/log");
  }

  @Test
  void aTimeThatTheDigestDoesNotCoverAndAMalformedQueryAreRefused() {
    Digest digest = verifier.accept(first);
    Query all = Query.range(null, null);
    byte[] proof = store.prove(1, "", "z", 10, ReferenceStore.Lie.NONE, 0);

    assertThat(digest.check(all, proof).records()).isEmpty();
    for (Instant time : List.of(Instant.MIN, Instant.ofEpochSecond(0, 11), Instant.MAX)) {
      assertRefused(Reason.ARGUMENT, () -> digest.check(all.at(time), proof));
    }
    assertRefused(Reason.DAMAGED, () -> digest.check(all, new byte[(16 << 20) + 1]))
        .hasMessageContaining("16 MiB");
    assertRefused(Reason.ARGUMENT, () -> Query.key(NONE));
    assertRefused(Reason.ARGUMENT, () -> Query.key(new byte[4097]));
    assertRefused(Reason.ARGUMENT, () -> Query.range(new byte[] {2}, new byte[] {2}));
    assertRefused(Reason.ARGUMENT, () -> all.limit(0));
    assertThat(Query.prefix(new byte[] {1, -1}).to().orElseThrow()).containsExactly(2);
    assertThat(Query.prefix(new byte[] {-1}).to()).isEmpty();
  }
}
