package org.shieldkv.internal.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeyId;

/** What a host keeps on disk. Each {@code start()} is a new process. */
class KeyCacheTest extends HostTestCase {
  @BeforeEach
  void cacheWithoutSpares() {
    useCache();
    settings.set("shield.key.spares", "0");
  }

  @Test
  void aWarmHostNeedsNoServiceAndItsDiskShowsNoKey() throws Exception {
    RemoteKeySource first = start();
    KeyId own = issue(first);
    KeyId fetched = service.issueElsewhere();
    KeyId unseen = service.issueElsewhere();
    resolve(first, fetched);
    service.down = true;

    RemoteKeySource second = start();
    resolve(second, own);
    resolve(second, fetched);
    assertRefused(Reason.UNAVAILABLE, () -> resolve(second, unseen));
    assertRefused(Reason.UNAVAILABLE, () -> second.resolve("other store", own).close());
    Path file = fileOf("keys", own);
    assertThat(file)
        .content(ISO_8859_1)
        .doesNotContain(new String(service.secrets.get(own), ISO_8859_1));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aWrongPassphraseIsRefusedAndDestroysNothing() {
    KeyId id = issue(start());

    settings.cachePassphrase("a guess".toCharArray());
    assertRefused(Reason.KEY, this::start).hasMessageContaining("wrong passphrase");

    useCache();
    service.down = true;
    resolve(start(), id);
  }

  @Test
  void anEntryWithAnyDamageIsFetchedAgainAndMended() throws Exception {
    RemoteKeySource first = start();
    KeyId id = issue(first);
    Path file = fileOf("keys", id);
    byte[] good = Files.readAllBytes(file);
    List<byte[]> damaged = new ArrayList<>();
    for (int at = 0; at < good.length; at++) {
      byte[] flipped = good.clone();
      flipped[at] ^= 1;
      damaged.addAll(List.of(flipped, Arrays.copyOf(good, at)));
    }
    damaged.add(Arrays.copyOf(good, 1 << 20));
    damaged.add(Files.readAllBytes(fileOf("keys", issue(first))));

    for (byte[] bytes : damaged) {
      Files.write(file, bytes);
      try (RemoteKeySource next = start()) {
        resolve(next, id);
      }
    }

    assertThat(service.resolves).isEqualTo(damaged.size());
    service.down = true;
    resolve(start(), id);
  }

  @Test
  void aDamagedMarkerIsRebuiltAndNoEntryIsLostWithIt() throws Exception {
    service.oneTime = true;
    RemoteKeySource running = start();
    KeyId before = issue(running);
    Files.writeString(cache.resolve("shield-cache"), "junk");

    RemoteKeySource rebuilt = start();
    List<KeyId> ids = List.of(before, issue(running), issue(rebuilt));

    service.down = true;
    RemoteKeySource next = start();
    ids.forEach(id -> resolve(next, id));
    resolve(running, ids.get(2));
  }

  @Test
  void theOldestGoWhenRoomRunsOutButNeverAOneTimeKey() throws Exception {
    settings.set("shield.cache.keys", "32");
    RemoteKeySource source = start();
    service.oneTime = true;
    KeyId once = issue(source);
    service.oneTime = false;
    KeyId oldest = issue(source);
    for (Path file : List.of(fileOf("once", once), fileOf("keys", oldest))) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60)));
    }

    KeyId newest = null;
    for (int i = 0; i < 100; i++) {
      newest = issue(source);
      assertThat(files("keys")).hasSizeLessThan(32);
    }

    service.down = true;
    RemoteKeySource next = start();
    resolve(next, once);
    resolve(next, newest);
    assertRefused(Reason.UNAVAILABLE, () -> resolve(next, oldest));
  }

  @Test
  void aCacheFullOfOneTimeKeysAsksForNoMoreUntilAFileIsDeleted() {
    settings.set("shield.cache.keys", "16");
    service.oneTime = true;
    RemoteKeySource source = start();
    List<KeyId> ids = IntStream.range(0, 16).mapToObj(i -> issue(source)).toList();
    KeyId foreign = service.issueElsewhere();

    assertRefused(Reason.CONFLICT, () -> issue(source));
    assertRefused(Reason.CONFLICT, () -> resolve(source, foreign));
    source.release(STORE, ids.get(0));
    resolve(source, foreign);
  }

  @Test
  void aOneTimeKeyThatCannotBeKeptIsNotUsedButAnOrdinaryOneIs() throws Exception {
    RemoteKeySource source = start();
    Path store = fileOf("keys", issue(source)).getParent().getParent();
    Files.move(store, cache.resolve("aside"));
    Files.createFile(store);

    issue(source);
    service.oneTime = true;
    assertRefused(Reason.IO, () -> issue(source)).hasMessageContaining("cannot keep it");
  }

  @Test
  void anExpiredKeyIsNeitherUsedNorKeptUnlessItIsOneTime() throws Exception {
    settings.set("shield.cache.expiry", "1h");
    RemoteKeySource first = start();
    KeyId ordinary = issue(first);
    service.oneTime = true;
    KeyId once = issue(first);
    service.down = true;
    resolve(start(), ordinary);

    service.now = service.now.plus(Duration.ofHours(2));
    RemoteKeySource later = start();
    assertRefused(Reason.UNAVAILABLE, () -> resolve(later, ordinary));
    resolve(later, once);
    Files.setLastModifiedTime(
        fileOf("keys", ordinary), FileTime.from(Instant.now().minusSeconds(7200)));
    later.poll();
    assertThat(files("keys")).isEmpty();
  }

  @Test
  void aKeyThatWasRevokedMeanwhileIsGoneBeforeItsFirstUse() throws Exception {
    RemoteKeySource first = start();
    KeyId leaked = issue(first);
    KeyId good = issue(first);
    first.close();
    service.revoked.add(leaked.fingerprint());

    assertRefused(Reason.KEY, () -> resolve(start(), leaked));
    assertThat(files("keys")).containsExactly(fileOf("keys", good));
  }

  @Test
  void aHostThatIsCutOffEmptiesItsCacheButForOneTimeKeys() throws Exception {
    RemoteKeySource source = start();
    issue(source);
    service.oneTime = true;
    KeyId once = issue(source);
    service.granted = false;

    source.poll();
    assertThat(files("keys")).isEmpty();
    assertRefused(Reason.KEY, () -> resolve(source, once));

    service.granted = true;
    resolve(source, once);
    assertThat(service.resolves).isZero();
  }

  @Test
  void processesShareTheReserveInAnOutageAndNoneGetsAnothersKey() throws Exception {
    fillReserve();
    service.down = true;
    List<RemoteKeySource> processes = List.of(start(), start(), start(), start());

    List<KeyId> ids =
        processes.parallelStream().flatMap(source -> issueAll(source).stream()).toList();

    assertThat(ids).hasSize(16).doesNotHaveDuplicates();
    assertThat(files("spare")).isEmpty();
  }

  @Test
  void theReserveServesNoOtherServiceAndNoKeyPastItsLeaseOrInUse() throws Exception {
    KeyId used = fillReserve();
    service.down = true;
    Path spare = files("spare").get(0);
    Files.copy(
        fileOf("keys", used),
        spare.resolveSibling(fileOf("keys", used).getFileName()),
        REPLACE_EXISTING);

    service.address = "elsewhere";
    assertThat(issueAll(start())).isEmpty();
    service.address = "here";
    Instant then = service.now;
    service.now = then.plus(SpareKeys.LEASE).plusSeconds(1);
    assertThat(issueAll(start())).isEmpty();
    service.now = then;
    assertThat(issueAll(start())).hasSize(16).doesNotContain(used);
  }

  @Test
  void aRunningProcessRenewsTheReserveAtHalfItsLease() throws Exception {
    settings.set("shield.key.spares", "4");
    RemoteKeySource source = start();
    issue(source);
    source.poll();
    List<Path> before = files("spare");

    service.now = service.now.plus(Duration.ofHours(13));
    source.poll();

    assertThat(before).hasSize(4);
    assertThat(files("spare")).hasSize(4).doesNotContainAnyElementsOf(before);
  }

  @Test
  void anAgedReserveStaysUntilItsReplacementHasCome() throws Exception {
    settings.set("shield.key.spares", "4");
    RemoteKeySource source = start();
    issue(source);
    source.poll();
    List<Path> aged = files("spare");
    service.down = true;
    service.now = service.now.plus(Duration.ofHours(13));

    source.poll();
    source.close();

    assertThat(aged).hasSize(4).isSubsetOf(files("spare"));
  }

  @Test
  void oneMissedAnswerDoesNotBringOutAReserveFromBeforeARotation() {
    fillReserve();
    service.version = 2;
    service.revision = 2;
    service.silentOnStanding = true;

    assertThat(KeyOrigin.of(issue(start())).masterVersion()).hasValue(2);
  }

  private KeyId fillReserve() {
    settings.set("shield.key.spares", "16");
    try (RemoteKeySource source = start()) {
      return issue(source);
    }
  }

  private List<KeyId> issueAll(RemoteKeySource source) {
    List<KeyId> ids = new ArrayList<>();
    try {
      while (true) {
        ids.add(issue(source));
      }
    } catch (ShieldException e) {
      assertThat(e.reason()).isEqualTo(Reason.UNAVAILABLE);
      return ids;
    }
  }
}
