package org.shieldkv.client;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.OutdatedException;
import org.shieldkv.client.internal.Replicas;
import org.shieldkv.client.internal.rpc.AdminGrpc;
import org.shieldkv.client.internal.rpc.BackupRequest;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.client.internal.rpc.DescribeRequest;
import org.shieldkv.client.internal.rpc.Grant;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.Keyring.Version;

/**
 * Administers the key service; {@code docs/guides/key-service.md} has the procedures. Thread-safe.
 *
 * <p>When a change returns, it is durable and every replica obeys it. Failures are a {@link
 * ShieldException}; after one with {@link Reason#UNAVAILABLE} the change may have been made, and
 * repeating it does no harm.
 */
public final class ServiceAdmin implements AutoCloseable {
  /** In a grant, every host or every store. */
  public static final String EVERY = "*";

  private static final int MAX_ATTEMPTS = 100;

  private final Replicas replicas;

  private ServiceAdmin(Replicas replicas) {
    this.replicas = replicas;
  }

  /**
   * Takes {@code shield.service}, and a certificate whose name is in {@code shield.server.admins}.
   */
  public static ServiceAdmin connect(ShieldSettings settings) {
    return new ServiceAdmin(new Replicas(settings));
  }

  public ServiceStatus status() {
    return new ServiceStatus(
        replicas.call(AdminGrpc.getDescribeMethod(), DescribeRequest.getDefaultInstance()));
  }

  /** Replaces the grant for this host and store; with no rights, removes it. Grants add up. */
  public void grant(String host, String store, Set<Right> rights) {
    Grant.Builder grant = Grant.newBuilder().setHost(host).setStore(store);
    grant.setMayCreate(rights.contains(Right.CREATE)).setMayRead(rights.contains(Right.READ));
    grant.setMayCompact(rights.contains(Right.COMPACT));
    apply(Change.newBuilder().setGrant(grant));
  }

  /** Refuses everything from {@code host}, whatever its grants, on open connections too. */
  public void revokeHost(String host) {
    apply(Change.newBuilder().setRevokeHost(host));
  }

  /** Undoes {@link #revokeHost}, for every valid certificate of that name: a stolen one too. */
  public void reinstateHost(String host) {
    apply(Change.newBuilder().setReinstateHost(host));
  }

  /**
   * Refuses the key with this {@link KeyId#fingerprint}, until {@link #reinstateKey}. This method
   * does not look for a file that needs it.
   */
  public void revokeKey(String fingerprint) {
    apply(Change.newBuilder().setRevokeKey(bytesOf(fingerprint)));
  }

  /** Undoes {@link #revokeKey}. */
  public void reinstateKey(String fingerprint) {
    apply(Change.newBuilder().setReinstateKey(bytesOf(fingerprint)));
  }

  /** Adds a master version on standby, so that a backup can hold it before a file needs it. */
  public Version addVersion() {
    int number = status().versions().size() + 1;
    return apply(Change.newBuilder().setAddVersion(number)).get(number - 1);
  }

  /** Issues new keys under {@code version}, which must not be retired. */
  public void activate(int version) {
    apply(Change.newBuilder().setActivateVersion(version));
  }

  /**
   * Refuses the keys under {@code version}, until {@link #restoreVersion}. This method does not
   * look for files that need it. It fails with {@link Reason#CONFLICT} until a day after the
   * version was last active, since a host that is out of reach may hold spare keys for that long.
   */
  public void retire(int version) {
    apply(Change.newBuilder().setRetire(Change.Retire.newBuilder().setVersion(version)));
  }

  /**
   * Like {@link #retire}, from 15 seconds after the rotation. Every host must have been running and
   * in reach since.
   */
  public void retireNow(int version) {
    apply(
        Change.newBuilder().setRetire(Change.Retire.newBuilder().setVersion(version).setNow(true)));
  }

  /** Puts a retired version back on standby. */
  public void restoreVersion(int version) {
    apply(Change.newBuilder().setRestoreVersion(version));
  }

  /**
   * Erases the key of {@code version}, or fails with {@link Reason#CONFLICT} unless it has been
   * retired for 30 days. Files that are still under it, in backups too, are lost for good.
   */
  public void destroy(int version) {
    apply(Change.newBuilder().setDestroy(Change.Destroy.newBuilder().setVersion(version)));
  }

  /** Like {@link #destroy}, however recently it was retired. */
  public void destroyWithoutWaiting(int version) {
    apply(
        Change.newBuilder()
            .setDestroy(Change.Destroy.newBuilder().setVersion(version).setSkipWaitingTime(true)));
  }

  /** Sets whether each host gets each key of {@code store} only once. */
  public void setOneTime(String store, boolean enabled) {
    apply(
        Change.newBuilder()
            .setOneTime(Change.OneTime.newBuilder().setStore(store).setEnabled(enabled)));
  }

  /** Lets a host that lost its cache get each key of a one-time store once more. */
  public void regrant(String host, String store) {
    apply(
        Change.newBuilder().setRegrant(Change.Regrant.newBuilder().setHost(host).setStore(store)));
  }

  /** Seals the state again, under the active version of the server's own key source. */
  public void reseal() {
    apply(Change.newBuilder().setReseal(true));
  }

  /** Durably writes the state, sealed under the server's own key source, to a new file. */
  public void backup(Path file) {
    ByteString sealed =
        replicas
            .call(AdminGrpc.getBackupMethod(), BackupRequest.getDefaultInstance())
            .getSealedState();
    try {
      if (!PrivateFiles.create(file, sealed.toByteArray())) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(file)
                + " exists, and may hold master keys that are destroyed since; name a new file");
      }
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, Printable.of(file) + " cannot be written: " + IoErrors.cause(e), e);
    }
  }

  @Override
  public void close() {
    replicas.close();
  }

  private static ByteString bytesOf(String fingerprint) {
    return ByteString.fromHex(Fingerprints.parse(fingerprint));
  }

  private List<Version> apply(Change.Builder change) {
    for (int attempt = 1; ; attempt++) {
      try {
        change.setGeneration(status().generation());
        return new ServiceStatus(replicas.call(AdminGrpc.getApplyMethod(), change.build()))
            .versions();
      } catch (OutdatedException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
