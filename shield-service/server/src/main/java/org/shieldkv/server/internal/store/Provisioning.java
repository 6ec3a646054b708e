package org.shieldkv.server.internal.store;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.util.Optional;
import java.util.function.Function;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.EnclaveDescription;
import org.shieldkv.client.internal.rpc.EnclaveGrpc;
import org.shieldkv.client.internal.rpc.EnclaveRequest;
import org.shieldkv.client.internal.rpc.SetSecretRequest;
import org.shieldkv.client.internal.rpc.Transfer;
import org.shieldkv.client.internal.store.StoreErrors;
import org.shieldkv.client.internal.store.Transfers;
import org.shieldkv.internal.pki.ApprovalQuorum;
import org.shieldkv.internal.pki.QuorumConfig;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.calls.Gate;

/** The service of {@code enclave.proto}. A request is in the audit log before it is obeyed. */
final class Provisioning {
  private final SealedFolder folder;
  private final String store;
  private final ApprovalQuorum signers;
  private final AuditLog audit;
  private final GuardSupervisor supervisor;

  Provisioning(
      SealedFolder folder, ShieldSettings settings, AuditLog audit, GuardSupervisor supervisor) {
    this.folder = folder;
    this.store = settings.store();
    // Without them, the root key could never leave this build.
    this.signers = new ApprovalQuorum(QuorumConfig.of(settings), "shield.server.sealed");
    this.audit = audit;
    this.supervisor = supervisor;
  }

  ServerServiceDefinition behind(Gate gate) {
    return ServerServiceDefinition.builder(EnclaveGrpc.SERVICE_NAME)
        .addMethod(route(gate, EnclaveGrpc.getDescribeMethod(), "describe", request -> describe()))
        .addMethod(route(gate, EnclaveGrpc.getInitializeMethod(), "initialize", this::initialize))
        .addMethod(route(gate, EnclaveGrpc.getSetSecretMethod(), "set-secret", this::setSecret))
        .addMethod(route(gate, EnclaveGrpc.getExportMethod(), "export", this::export))
        .addMethod(
            route(gate, EnclaveGrpc.getConfirmExportMethod(), "confirm-export", this::confirm))
        .addMethod(route(gate, EnclaveGrpc.getImportMethod(), "import", this::adopt))
        .build();
  }

  private <Q extends Message, A extends Message> ServerMethodDefinition<byte[], A> route(
      Gate gate, MethodDescriptor<Q, A> method, String action, Function<Q, A> handler) {
    return gate.route(
        method,
        action,
        (call, request) -> {
          if (!folder.admins().contains(call.host())) {
            throw call.denial(
                "is not an administrator; it would have to be in shield.server.admins");
          }
          audit.recordDurably(call.subject().ended(Outcome.ALLOWED));
          return StoreErrors.asStatus(() -> handler.apply(request));
        });
  }

  private EnclaveDescription initialize(EnclaveRequest request) {
    folder.initialize();
    return openAndDescribe();
  }

  private EnclaveDescription setSecret(SetSecretRequest request) {
    folder.setSecret(request.getSetting(), request.getContent());
    return openAndDescribe();
  }

  private EnclaveDescription openAndDescribe() {
    supervisor.beat();
    return describe();
  }

  private EnclaveDescription describe() {
    EnclaveDescription.Builder description =
        EnclaveDescription.newBuilder().setStore(store).setProblem(supervisor.problem());
    folder
        .keyId()
        .ifPresentOrElse(
            id -> description.setKeyId(id).setNeedsRecoveryExport(!folder.hasRecoveryExport()),
            () -> description.setRecipient(Transfers.recipientOf(folder.recipient())));
    return description.build();
  }

  private Transfer export(Transfer transfer) {
    approvedForOwnKey(transfer);
    // A build that has been superseded cannot open the store, and its signers must not count.
    supervisor.beat();
    if (!supervisor.problem().isEmpty()) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Only a server that has its store open exports. " + supervisor.problem());
    }
    return Transfers.seal(transfer, folder.content());
  }

  /** A reply can be lost, and its file may not be written, so an export alone does not count. */
  private EnclaveDescription confirm(Transfer transfer) {
    Transfer.Terms terms = approvedForOwnKey(transfer);
    if (!terms.getRecovery() || transfer.getSealed().isEmpty()) {
      throw new ShieldException(Reason.CONFLICT, "That is no export to a recovery key");
    }
    folder.noteRecoveryExport(terms.getKeyId());
    return describe();
  }

  private Transfer.Terms approvedForOwnKey(Transfer transfer) {
    Transfer.Terms terms = approved(transfer);
    if (!folder.keyId().equals(Optional.of(terms.getKeyId()))) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The transfer is for a root key that this server does not have; check shield.enclave");
    }
    return terms;
  }

  /** It needs approvals too, or one administrator could plant a key that they know. */
  private EnclaveDescription adopt(Transfer transfer) {
    approved(transfer);
    folder.adopt(Transfers.open(transfer, folder.recipient()));
    return openAndDescribe();
  }

  private Transfer.Terms approved(Transfer transfer) {
    Transfer.Terms terms = Transfers.termsOf(transfer);
    signers.require(
        "The transfer",
        Transfers.PURPOSE,
        Transfers.digestOf(transfer),
        Transfers.approvalsOf(transfer));
    if (!terms.getStore().equals(store)) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The transfer is for the store \""
              + Printable.of(terms.getStore())
              + "\"; check shield.store");
    }
    return terms;
  }
}
