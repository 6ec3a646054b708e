package org.shieldkv.client.internal;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/** Reads the key service's master versions as its messages have them. */
public final class MasterVersions {
  private MasterVersions() {}

  public static Version of(Description.Version version, int activeNumber) {
    boolean retired = !version.getDestroyed() && version.getRetiredEpochSecond() != 0;
    State inUse = version.getNumber() == activeNumber ? State.ACTIVE : State.STANDBY;
    return new Version(
        version.getNumber(),
        Instant.ofEpochSecond(version.getCreatedEpochSecond()),
        version.getDestroyed() ? State.DESTROYED : retired ? State.RETIRED : inUse,
        idOf(version.getId()),
        retired
            ? Optional.of(Instant.ofEpochSecond(version.getRetiredEpochSecond()))
            : Optional.empty());
  }

  static Optional<String> idOf(ByteString id) {
    return id.isEmpty()
        ? Optional.empty()
        : Optional.of(HexFormat.of().formatHex(id.toByteArray()));
  }
}
