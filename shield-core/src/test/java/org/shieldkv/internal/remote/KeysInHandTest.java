package org.shieldkv.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.testing.Waiting.await;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeyId;

/** What a host does with keys in memory. */
class KeysInHandTest extends HostTestCase {
  @Test
  @Timeout(60)
  void onlyTheFirstFileWaitsForTheNetwork() throws Exception {
    RemoteKeySource source = start();
    for (int used = 1; used <= 100; used++) {
      resolve(source, issue(source));
      int issued = used;
      await(
          () ->
              service.keysIssued() - issued >= 8
                  && Thread.getAllStackTraces().keySet().stream()
                      .noneMatch(
                          thread ->
                              thread.getName().equals("shield-keys")
                                  && thread.getState() == Thread.State.RUNNABLE));
    }

    assertThat(service.callingThreads).filteredOn(name -> !name.equals("shield-keys")).hasSize(1);
    assertThat(service.resolves).isZero();
  }

  @Test
  void threadsNeverShareAKey() {
    RemoteKeySource source = start();

    assertThat(IntStream.range(0, 2000).parallel().mapToObj(i -> issue(source)))
        .doesNotHaveDuplicates();
  }

  @Test
  void sparesOutlastAnOutageUntilTheyRunOutAndComeBackWithTheService() {
    settings.set("shield.key.spares", "4");
    RemoteKeySource source = start();
    KeyId first = issue(source);
    service.down = true;

    IntStream.range(0, 4).forEach(i -> issue(source));
    assertRefused(Reason.UNAVAILABLE, () -> issue(source));
    long calls = callsByFiles();
    assertThat(calls)
        .as("the first file, and the first without a spare unless a refill met the outage before")
        .isBetween(1L, 2L);
    resolve(source, first);
    assertRefused(Reason.UNAVAILABLE, () -> issue(source));
    assertThat(callsByFiles()).isEqualTo(calls);

    service.down = false;
    source.poll();
    issue(source);
  }

  private long callsByFiles() {
    synchronized (service) {
      return service.callingThreads.stream().filter(name -> !name.equals("shield-keys")).count();
    }
  }

  @Test
  void aSpareIsNotUsedPastItsLeaseWhicheverWayTheClockMoves() {
    for (int sign : List.of(1, -1)) {
      service.down = false;
      RemoteKeySource source = start();
      issue(source);
      service.down = true;

      service.now = service.now.plus(SpareKeys.LEASE.multipliedBy(sign));
      issue(source);
      service.now = service.now.plusSeconds(sign);
      assertRefused(Reason.UNAVAILABLE, () -> issue(source));
    }
  }

  @Test
  void sparesFromBeforeARotationAreDropped() {
    RemoteKeySource source = start();
    issue(source);
    service.version = 2;
    service.revision = 2;

    source.poll();

    assertThat(KeyOrigin.of(issue(source)).masterVersion()).hasValue(2);
  }

  @Test
  void revokedKeysAndRetiredVersionsLeaveTheMemory() {
    settings.set("shield.key.spares", "0");
    RemoteKeySource source = start();
    KeyId old = issue(source);
    service.version = 2;
    KeyId leaked = issue(source);
    KeyId good = issue(source);
    service.revoked.add(leaked.fingerprint());
    service.retired.add(KeyOrigin.of(old));
    service.revision = 2;

    source.poll();

    assertRefused(Reason.KEY, () -> resolve(source, leaked));
    assertRefused(Reason.KEY, () -> resolve(source, old));
    service.down = true;
    resolve(source, good);
  }

  @Test
  void aHostThatIsCutOffUsesNothingThatItHolds() {
    RemoteKeySource source = start();
    KeyId id = issue(source);
    service.granted = false;

    source.poll();

    assertRefused(Reason.KEY, () -> issue(source));
    assertRefused(Reason.KEY, () -> resolve(source, id));
    service.granted = true;
    resolve(source, id);
    issue(source);
  }

  @Test
  void memoryHoldsTheLatestKeysOnlyAndNoneThatHasExpired() {
    settings.set("shield.cache.expiry", "1h");
    RemoteKeySource source = start();
    List<KeyId> ids =
        IntStream.rangeClosed(0, RecentKeys.MAX_KEYS).mapToObj(i -> issue(source)).toList();
    service.down = true;

    assertRefused(Reason.UNAVAILABLE, () -> resolve(source, ids.get(0)));
    resolve(source, ids.get(1));
    service.now = service.now.plus(Duration.ofMinutes(61));
    assertRefused(Reason.UNAVAILABLE, () -> resolve(source, ids.get(1)));
  }

  @Test
  void anotherSourcesIdIsNotSentAndAClosedSourceRefuses() {
    RemoteKeySource source = start();
    KeyId id = issue(source);

    assertRefused(Reason.KEY, () -> resolve(source, KeyId.of(new byte[] {1, 2})))
        .hasMessageContaining("keyring");
    source.close();
    assertRefused(Reason.CLOSED, () -> resolve(source, id));
    assertRefused(Reason.CLOSED, () -> issue(source));
    assertThat(service.resolves).isZero();
  }

  @Test
  void aMissingClientLibraryIsNamed() {
    assertRefused(
            Reason.UNSUPPORTED,
            ShieldSettings.builder().service("127.0.0.1").build()::openKeySource)
        .hasMessageContaining("org.shieldkv:shield-client");
  }
}
