package org.shieldkv.server.internal.role;

import java.time.Instant;
import org.shieldkv.ranger.internal.enforcement.PolicyStorage;
import org.shieldkv.server.internal.stored.PolicyStanding;

/** A {@link PolicyStorage.Confirmation} as it is stored. */
public final class PolicyStateCodec {
  private PolicyStateCodec() {}

  public static PolicyStanding toStored(PolicyStorage.Confirmation confirmation) {
    return PolicyStanding.newBuilder()
        .setEpoch(confirmation.epoch())
        .setConfirmedEpochMilli(confirmation.confirmed().toEpochMilli())
        .build();
  }

  public static PolicyStorage.Confirmation of(PolicyStanding stored) {
    return new PolicyStorage.Confirmation(
        stored.getEpoch(), Instant.ofEpochMilli(stored.getConfirmedEpochMilli()));
  }
}
