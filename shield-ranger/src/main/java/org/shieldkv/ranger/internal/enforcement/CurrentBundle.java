package org.shieldkv.ranger.internal.enforcement;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundleSource;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.engine.Rules;

/**
 * Holds the bundle in force, and lets only a newer one take its place. It is stored before it
 * decides anything, so a restart never goes back. One thread offers; any may ask.
 */
final class CurrentBundle {
  /** A restart may lose this part of the age limit. */
  private static final int SAVES_PER_AGE = 20;

  private record Held(Rules rules, Bundle bundle, String fingerprint) {}

  private record Confirmed(Held held, Instant at) {}

  private final PolicyStorage storage;
  private final InstantSource clock;
  private final Duration maxAge;
  private final int epoch;
  private volatile @Nullable Confirmed current;
  private volatile Optional<String> sourceProblem = Optional.empty();
  private Instant savedAt = Instant.EPOCH;

  /** The bundle that was offered last, and why it could not be compiled, if so. */
  private @Nullable Bundle offered;

  private @Nullable ShieldException offeredFault;

  CurrentBundle(PoliciesConfig config, PolicyStorage storage, InstantSource clock) {
    this.storage = storage;
    this.clock = clock;
    this.maxAge = config.maxAge();
    this.epoch = config.epoch();
    storage.confirmation().ifPresent(confirmation -> recall(confirmation, config.service()));
  }

  Optional<Bundle> bundle() {
    return Optional.ofNullable(current).map(now -> now.held().bundle());
  }

  /** Empty if there is no bundle, or it is too old. */
  Optional<Rules> rules() {
    Confirmed now = current;
    return now == null || isStale(now.at()) ? Optional.empty() : Optional.of(now.held().rules());
  }

  /** Those of the bundle that it holds, and of its source. */
  List<String> mistakes() {
    Confirmed now = current;
    if (now == null) {
      return List.of();
    }
    List<String> all = new ArrayList<>(now.held().rules().mistakes());
    sourceProblem.ifPresent(all::add);
    return all;
  }

  /** How long the bundle holds if nothing confirms it. */
  Duration timeLeft() {
    Confirmed now = current;
    return now == null || isStale(now.at())
        ? Duration.ZERO
        : Duration.between(clock.instant(), now.at().plus(maxAge));
  }

  /** Asks the source. Empty if it has nothing new, and it throws if the bundle is refused. */
  Optional<AcceptedBundle> takeFrom(BundleSource source) {
    Bundle bundle = source.latest();
    sourceProblem = source.problem();
    Bundle before = bundle().orElse(null);
    if (!offer(bundle, source.isLive())) {
      return Optional.empty();
    }
    List<String> changed = bundle.policiesChangedSince(before);
    return Optional.of(new AcceptedBundle(bundle, source.signers(), changed));
  }

  /** Returns whether it has replaced the stored bundle. */
  private boolean offer(Bundle bundle, boolean live) {
    Instant vouched = live ? clock.instant() : bundle.issued();
    if (isStale(vouched)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The policy file was issued at %s, which is past shield.policy.max.age; run 'shield policy sign --renew'"
              .formatted(vouched));
    }
    Confirmed before = current;
    @SuppressWarnings("ReferenceEquality") // As Source.latest promises.
    boolean same = bundle == offered;
    if (same && offeredFault != null) {
      throw offeredFault;
    }
    if (same && before != null) {
      // While an old listing of the accounts is in force, only an announced edit confirms it.
      if (sourceProblem.isEmpty() || !bundle.hasListedAccounts()) {
        confirm(before.held(), vouched);
      }
      return false;
    }
    if (before != null) {
      requireNotOlder(bundle, live, before.held().bundle());
    }
    String fingerprint = bundle.fingerprint();
    boolean changed = before == null || !before.held().fingerprint().equals(fingerprint);
    Rules rules = before == null || changed ? compile(bundle, before) : before.held().rules();
    Held held = new Held(rules, bundle, fingerprint);
    boolean replaces =
        before == null
            || changed
            || (!live && bundle.issued().isAfter(before.held().bundle().issued()));
    if (replaces) {
      storage.keep(
          new PolicyStorage.Confirmation(epoch, vouched), Json.toBytes(bundle.toJson(), false));
      savedAt = vouched;
    }
    confirm(held, vouched);
    offered = bundle;
    offeredFault = null;
    return replaces;
  }

  private Rules compile(Bundle bundle, @Nullable Confirmed before) {
    try {
      return Rules.compile(bundle, before == null ? null : before.held().rules());
    } catch (ShieldException e) {
      offered = bundle;
      offeredFault = e;
      throw e;
    }
  }

  private void confirm(Held held, Instant at) {
    current = new Confirmed(held, at);
    if (at.isAfter(savedAt.plus(maxAge.dividedBy(SAVES_PER_AGE)))) {
      storage.keep(new PolicyStorage.Confirmation(epoch, at));
      savedAt = at;
    }
  }

  private void recall(PolicyStorage.Confirmation confirmation, String service) {
    if (confirmation.epoch() > epoch) {
      throw new ShieldException(
          Reason.ROLLBACK,
          "This server has run with shield.policy.epoch=%s; it cannot be lowered"
              .formatted(confirmation.epoch()));
    }
    if (confirmation.epoch() == epoch) {
      String what = "The stored bundle";
      Bundle bundle = new Bundle(Json.parse(storage.bundle(), what), what);
      if (!bundle.service().equals(service)) {
        throw new ShieldException(
            Reason.SETTINGS,
            "This server has the policies of the service %s; to change shield.ranger.service, raise shield.policy.epoch"
                .formatted(Printable.of(bundle.service())));
      }
      Held held = new Held(compile(bundle, null), bundle, bundle.fingerprint());
      current = new Confirmed(held, confirmation.confirmed());
      savedAt = confirmation.confirmed();
    }
  }

  private static void requireNotOlder(Bundle bundle, boolean live, Bundle held) {
    if (bundle.versions().anyBefore(held.versions())
        || (!live && bundle.issued().isBefore(held.issued()))) {
      throw new RollbackException(
          "The policies",
          "%s, issued at %s, or newer".formatted(held.versions(), held.issued()),
          "%s, issued at %s".formatted(bundle.versions(), bundle.issued()),
          "if Ranger was restored on purpose, raise shield.policy.epoch");
    }
  }

  private boolean isStale(Instant vouched) {
    return clock.millis() - vouched.toEpochMilli() > maxAge.toMillis();
  }
}
