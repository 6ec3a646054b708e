package org.shieldkv.client;

import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.shieldkv.client.internal.MasterVersions;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.keys.Keyring.Version;

/** A key service's state at one moment, without its secrets. */
public final class ServiceStatus {
  /** The rights of a host in a store. Either name may be {@link ServiceAdmin#EVERY}. */
  public record Grant(String host, String store, Set<Right> rights) {}

  private final Description description;

  ServiceStatus(Description description) {
    this.description = description;
  }

  /** The 32 hexadecimal digits that name this service in its key ids. */
  public String id() {
    return HexFormat.of().formatHex(description.getInstance().toByteArray());
  }

  /** 1 at first, and one more with each change. */
  public long generation() {
    return description.getGeneration();
  }

  /** All master versions, oldest first. */
  public List<Version> versions() {
    return description.getVersionsList().stream()
        .map(version -> MasterVersions.of(version, description.getActiveVersion()))
        .toList();
  }

  public List<Grant> grants() {
    return description.getGrantsList().stream()
        .map(
            grant ->
                new Grant(
                    grant.getHost(),
                    grant.getStore(),
                    Right.of(grant.getMayCreate(), grant.getMayRead(), grant.getMayCompact())))
        .toList();
  }

  public List<String> revokedHosts() {
    return List.copyOf(description.getRevokedHostsList());
  }

  /** By fingerprint. */
  public List<String> revokedKeys() {
    return description.getRevokedFingerprintsList().stream()
        .map(fingerprint -> HexFormat.of().formatHex(fingerprint.toByteArray()))
        .toList();
  }

  public List<String> oneTimeStores() {
    return List.copyOf(description.getOneTimeStoresList());
  }
}
