package org.shieldkv.server.internal.access;

import java.time.Instant;
import org.shieldkv.ranger.internal.feed.PolicyMemory;
import org.shieldkv.server.internal.state.stored.PolicyStanding;

/** A {@link PolicyMemory.Standing} as it is stored. */
public final class Standings {
  private Standings() {}

  public static PolicyStanding toStored(PolicyMemory.Standing standing) {
    return PolicyStanding.newBuilder()
        .setEpoch(standing.epoch())
        .setConfirmedEpochMilli(standing.confirmed().toEpochMilli())
        .build();
  }

  public static PolicyMemory.Standing of(PolicyStanding stored) {
    return new PolicyMemory.Standing(
        stored.getEpoch(), Instant.ofEpochMilli(stored.getConfirmedEpochMilli()));
  }
}
