package org.shieldkv.client;

import java.util.Optional;
import org.shieldkv.client.internal.rpc.EnclaveDescription;

/** A store with a sealed folder, as its administrator finds it. */
public final class EnclaveStatus {
  private final EnclaveDescription description;
  private final boolean attested;

  EnclaveStatus(EnclaveDescription description, boolean attested) {
    this.description = description;
    this.attested = attested;
  }

  /** Whether this client has checked the server's quote. The server's word plays no part. */
  public boolean isAttested() {
    return attested;
  }

  public String store() {
    return description.getStore();
  }

  /** Names the root key, if it has one. */
  public Optional<String> keyId() {
    return Optional.of(description.getKeyId()).filter(id -> !id.isEmpty());
  }

  /** Whether it refuses writes, because its root key has not been exported to a recovery key. */
  public boolean needsRecoveryExport() {
    return description.getNeedsRecoveryExport();
  }

  /** Why it serves no records. */
  public Optional<String> problem() {
    return Optional.of(description.getProblem()).filter(problem -> !problem.isEmpty());
  }
}
