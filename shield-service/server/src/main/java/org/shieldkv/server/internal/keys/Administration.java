package org.shieldkv.server.internal.keys;

import com.google.protobuf.ByteString;
import io.grpc.ServerServiceDefinition;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.AdminGrpc;
import org.shieldkv.client.internal.rpc.BackupReply;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.keys.state.CurrentState;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.stored.State;

/**
 * The service of {@code admin.proto}. A request is on disk in the audit log before it is obeyed.
 */
record Administration(
    Set<String> admins,
    boolean takesGrants,
    CurrentState currentState,
    OneTimeLedger ledger,
    AuditLog audit) {
  ServerServiceDefinition behind(KeyRoutes routes) {
    return ServerServiceDefinition.builder(AdminGrpc.SERVICE_NAME)
        .addMethod(
            routes.route(
                AdminGrpc.getDescribeMethod(),
                "describe",
                (call, request) -> describe(authorise(call))))
        .addMethod(routes.route(AdminGrpc.getApplyMethod(), "change", this::apply))
        .addMethod(
            routes.route(AdminGrpc.getBackupMethod(), "backup", (call, request) -> backup(call)))
        .build();
  }

  private Description apply(KeyRequest call, Change change) {
    addDetails(call.subject(), change);
    authorise(call);
    if (change.hasGrant() && !takesGrants) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Ranger decides who gets this service's keys, so a grant would have no effect; edit its policies");
    }
    if (change.hasRevokeHost() && CanonicalNames.host(change.getRevokeHost()).equals(call.host())) {
      throw new ShieldException(
          Reason.CONFLICT,
          "An administrator who is revoked could undo nothing; have another one do it");
    }
    StateSnapshot changed = currentState.apply(change);
    if (change.hasRegrant() || change.hasDestroy()) {
      ledger.tidy(changed);
    }
    return describe(changed);
  }

  private BackupReply backup(KeyRequest call) {
    authorise(call);
    return BackupReply.newBuilder().setSealedState(currentState.sealed()).build();
  }

  private StateSnapshot authorise(KeyRequest call) {
    call.requireNotRevoked();
    if (!admins.contains(call.host())) {
      throw call.denial("is not an administrator; it would have to be in shield.server.admins");
    }
    audit.recordDurably(call.subject().ended(Outcome.ALLOWED));
    return call.state();
  }

  /** Nothing has checked the names yet, so they are cut to length. */
  private static void addDetails(AuditLine line, Change change) {
    line.with("change", change.getActionCase().name().toLowerCase(Locale.ROOT).replace('_', '-'));
    switch (change.getActionCase()) {
      case GRANT ->
          line.with("target", Printable.of(change.getGrant().getHost()))
              .with("store", Printable.of(change.getGrant().getStore()))
              .with("create", change.getGrant().getMayCreate())
              .with("read", change.getGrant().getMayRead())
              .with("compact", change.getGrant().getMayCompact());
      case REVOKE_HOST -> line.with("target", Printable.of(change.getRevokeHost()));
      case REINSTATE_HOST -> line.with("target", Printable.of(change.getReinstateHost()));
      case REVOKE_KEY -> line.with("target", fingerprintOf(change.getRevokeKey()));
      case REINSTATE_KEY -> line.with("target", fingerprintOf(change.getReinstateKey()));
      case ADD_VERSION -> line.with("version", change.getAddVersion());
      case ACTIVATE_VERSION -> line.with("version", change.getActivateVersion());
      case RETIRE ->
          line.with("version", change.getRetire().getVersion())
              .with("now", change.getRetire().getNow());
      case RESTORE_VERSION -> line.with("version", change.getRestoreVersion());
      case DESTROY ->
          line.with("version", change.getDestroy().getVersion())
              .with("skip-waiting-time", change.getDestroy().getSkipWaitingTime());
      case ONE_TIME ->
          line.with("store", Printable.of(change.getOneTime().getStore()))
              .with("enabled", change.getOneTime().getEnabled());
      case REGRANT ->
          line.with("target", Printable.of(change.getRegrant().getHost()))
              .with("store", Printable.of(change.getRegrant().getStore()));
      case RESEAL, ACTION_NOT_SET -> {}
    }
  }

  private static String fingerprintOf(ByteString bytes) {
    return Printable.of(HexFormat.of().formatHex(bytes.toByteArray()));
  }

  private static Description describe(StateSnapshot snapshot) {
    State state = snapshot.state();
    Description.Builder description =
        Description.newBuilder()
            .setInstance(state.getInstance())
            .setGeneration(state.getGeneration())
            .setActiveVersion(state.getActiveVersion())
            .addAllVersions(snapshot.versions())
            .addAllRevokedHosts(state.getRevokedHostsList())
            .addAllRevokedFingerprints(state.getRevokedFingerprintsList())
            .addAllOneTimeStores(state.getOneTimeStoresList());
    for (State.Rights grant : state.getGrantsList()) {
      description
          .addGrantsBuilder()
          .setHost(grant.getHost())
          .setStore(grant.getStore())
          .setMayCreate(grant.getMayCreate())
          .setMayRead(grant.getMayRead())
          .setMayCompact(grant.getMayCompact());
    }
    return description.build();
  }
}
