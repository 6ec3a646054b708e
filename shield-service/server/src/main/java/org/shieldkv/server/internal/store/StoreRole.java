package org.shieldkv.server.internal.store;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.ChangeLabelsReply;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.StoreGrpc;
import org.shieldkv.client.internal.rpc.WriteReply;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.StoreCalls;
import org.shieldkv.client.internal.store.StoreErrors;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.settings.UserRules;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.calls.Call;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.role.PolicyAudit;
import org.shieldkv.server.internal.role.PolicyGauges;
import org.shieldkv.server.internal.role.Role;
import org.shieldkv.server.internal.store.backend.BackendConfig;

/** The service of {@code store.proto}, and with a sealed folder that of {@code enclave.proto}. */
public final class StoreRole implements Role {
  /** A record's size is known only once it has been read, and it is then opened into a copy. */
  private static final long RECORD_WORK_BYTES = 2L * StoreLimits.MAX_VALUE_BYTES;

  /** A proof is built of up to twice its size, and then written and copied. */
  private static final long PROOF_WORK_BYTES = 4L * ProofFormat.MAX_PROOF_BYTES;

  private static final int DEFAULT_RATE = 1_000_000;

  private final ShieldSettings settings;
  private final StoreRoleConfig config;
  private final AuditLog audit;
  private final Optional<SealedFolder> sealed;
  private final GuardSupervisor supervisor;

  /** With a sealed folder it also starts without its store, since secrets come over the network. */
  public StoreRole(ShieldSettings settings, AuditLog audit, Consumer<Runnable> onClose) {
    // It refuses bad settings now, though the back end may open later.
    BackendConfig.of(settings);
    this.settings = settings;
    this.config = StoreRoleConfig.of(settings);
    this.audit = audit;
    this.sealed = SealedConfig.of(settings).map(SealedFolder::new);
    this.supervisor = new GuardSupervisor(config.poll(), this::open, sealed.isPresent());
    onClose.accept(supervisor::close);
  }

  @Override
  public Demands demands() {
    return new Demands(StoreLimits.MAX_REQUEST_BYTES, 0, DEFAULT_RATE);
  }

  @Override
  public List<ServerServiceDefinition> servicesBehind(Gate gate) {
    List<ServerServiceDefinition> services = new ArrayList<>();
    services.add(
        ServerServiceDefinition.builder(StoreGrpc.SERVICE_NAME)
            .addMethod(route(gate, StoreGrpc.getGetMethod(), "get", StoreCalls::get))
            .addMethod(route(gate, StoreGrpc.getGetManyMethod(), "get-many", StoreCalls::getMany))
            .addMethod(route(gate, StoreGrpc.getWriteMethod(), "write", this::write))
            .addMethod(route(gate, StoreGrpc.getScanMethod(), "scan", StoreCalls::scan))
            .addMethod(route(gate, StoreGrpc.getDigestMethod(), "digest", StoreCalls::digest))
            .addMethod(route(gate, StoreGrpc.getProveMethod(), "prove", StoreCalls::prove))
            .addMethod(
                route(gate, StoreGrpc.getListLabelsMethod(), "list-labels", StoreCalls::listLabels))
            .addMethod(
                gate.route(StoreGrpc.getChangeLabelsMethod(), "change-labels", this::changeLabels))
            .build());
    sealed.ifPresent(
        folder -> services.add(new Provisioning(folder, settings, audit, supervisor).behind(gate)));
    return services;
  }

  @Override
  public List<String> failingParts() {
    return supervisor
        .ifOpen()
        .map(guard -> guard.policies().areHealthy() ? List.<String>of() : List.of("policies"))
        .orElse(List.of("store"));
  }

  /** They are 0 while the store is closed. */
  @Override
  public void addGauges(ServerMetrics metrics) {
    metrics.addGauge(
        "shield_store_version",
        "The changes made to labels, policies and users",
        () -> supervisor.ifOpen().map(Guard::version).orElse(0L));
    PolicyGauges.add(metrics, () -> supervisor.ifOpen().map(Guard::policies));
  }

  private Guard open() {
    ShieldSettings keyed = sealed.map(SealedFolder::keyedSettings).orElse(settings);
    return new Guard(settings, Backends.open(keyed), new PolicyAudit(audit));
  }

  private <Q extends Message, A extends Message> ServerMethodDefinition<byte[], A> route(
      Gate gate,
      MethodDescriptor<Q, A> method,
      String action,
      BiFunction<StoreCalls, Q, A> handler) {
    return gate.route(
        method,
        action,
        method.equals(StoreGrpc.getProveMethod()) ? PROOF_WORK_BYTES : RECORD_WORK_BYTES,
        (call, request) -> serve(call, calls -> handler.apply(calls, request)));
  }

  private <A> A serve(Call call, Function<StoreCalls, A> handler) {
    return StoreErrors.asStatus(
        () -> {
          try {
            return handler.apply(callsOf(call));
          } catch (CallerPermissions.Denial denial) {
            call.subject().with("access", denial.access.toString()).with("label", denial.label);
            throw denial;
          }
        });
  }

  private WriteReply write(StoreCalls calls, WriteRequest request) {
    return writable(calls).write(request);
  }

  private StoreCalls writable(StoreCalls calls) {
    sealed.ifPresent(SealedFolder::requireRecoveryExport);
    return calls;
  }

  private ChangeLabelsReply changeLabels(Call call, ChangeLabelsRequest request) {
    ChangeLabelsRequest.Pair pair = request.hasMove() ? request.getMove() : request.getMerge();
    call.subject().with("change", request.getChangeCase().name().toLowerCase(Locale.ROOT));
    if (request.hasCreate()) {
      call.subject().with("count", request.getCreate().getLabelsCount());
    } else {
      call.subject()
          .with("from", Printable.of(pair.getFrom()))
          .with("to", Printable.of(pair.getTo()));
    }
    ChangeLabelsReply reply = serve(call, calls -> writable(calls).changeLabels(request));
    if (request.hasCreate()) {
      call.subject().with("labels", request.getCreate().getLabelsList());
    }
    call.allowed();
    return reply;
  }

  private StoreCalls callsOf(Call call) {
    String user = config.users().isEmpty() ? call.host() : userOf(call, config.users().get());
    call.subject().with("user", user);
    return supervisor.guard().callsOf(new Caller(user, call.address()));
  }

  private static String userOf(Call call, UserRules rules) {
    String subject = Printable.of(call.certificateSubject().getName());
    return rules
        .userOf(call.certificateSubject())
        .orElseThrow(
            () ->
                new ShieldException(
                    Reason.DENIED, "No rule in shield.server.users matches " + subject));
  }
}
