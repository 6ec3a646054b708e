package org.shieldkv.server.internal.policies;

import java.time.Instant;
import org.shieldkv.ranger.internal.enforcement.PolicyStorage;
import org.shieldkv.server.internal.state.stored.PolicyStanding;

/** A {@link PolicyStorage.Standing} as it is stored. */
public final class PolicyStateCodec {
  private PolicyStateCodec() {}

  public static PolicyStanding toStored(PolicyStorage.Standing standing) {
    return PolicyStanding.newBuilder()
        .setEpoch(standing.epoch())
        .setConfirmedEpochMilli(standing.confirmed().toEpochMilli())
        .build();
  }

  public static PolicyStorage.Standing of(PolicyStanding stored) {
    return new PolicyStorage.Standing(
        stored.getEpoch(), Instant.ofEpochMilli(stored.getConfirmedEpochMilli()));
  }
}
