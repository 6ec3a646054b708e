package org.shieldkv.server.internal.store;

import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.ChangeLabelsReply;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.StoreGrpc;
import org.shieldkv.client.internal.rpc.WriteReply;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.StoreCalls;
import org.shieldkv.client.internal.store.StoreErrors;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.feed.Caller;
import org.shieldkv.server.internal.access.PolicyAudit;
import org.shieldkv.server.internal.backend.Backends;
import org.shieldkv.server.internal.calls.Call;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.enclave.Provisioning;
import org.shieldkv.server.internal.enclave.SealedFolder;
import org.shieldkv.server.internal.watch.AuditLog;

/** The service of {@code store.proto}, and with a sealed folder that of {@code enclave.proto}. */
public final class StoreRole implements AutoCloseable {
  private final SettingValues values;
  private final AuditLog audit;
  private final Optional<SealedFolder> sealed;
  private final Supervisor supervisor;

  /** With a sealed folder it also starts without its store, since secrets come over the network. */
  public StoreRole(SettingValues values, AuditLog audit) {
    Backends.check(values);
    this.values = values;
    this.audit = audit;
    this.sealed = values.get(Setting.SEALED).map(folder -> new SealedFolder(folder, values));
    this.supervisor = new Supervisor(values, this::open, sealed.isPresent());
  }

  public List<ServerServiceDefinition> servicesBehind(Gate gate) {
    List<ServerServiceDefinition> services = new ArrayList<>();
    services.add(
        ServerServiceDefinition.builder(StoreGrpc.SERVICE_NAME)
            .addMethod(route(gate, StoreGrpc.getGetMethod(), "get", StoreCalls::get))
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
        folder ->
            services.add(
                new Provisioning(folder, values, audit, supervisor::beat, supervisor::problem)
                    .behind(gate)));
    return services;
  }

  public List<String> sickParts() {
    return supervisor
        .ifOpen()
        .map(guard -> guard.hasHealthyPolicies() ? List.<String>of() : List.of("policies"))
        .orElse(List.of("store"));
  }

  /** 0 while the store is closed. */
  public long version() {
    return supervisor.ifOpen().map(Guard::version).orElse(0L);
  }

  @Override
  public void close() {
    supervisor.close();
  }

  private Guard open() {
    SettingValues keyed = sealed.map(SealedFolder::keyedSettings).orElse(values);
    return new Guard(values, Backends.open(keyed), new PolicyAudit(audit));
  }

  private <Q, A> ServerMethodDefinition<byte[], A> route(
      Gate gate,
      MethodDescriptor<Q, A> method,
      String action,
      BiFunction<StoreCalls, Q, A> handler) {
    return gate.route(
        method,
        action,
        (call, request) -> StoreErrors.asStatus(() -> handler.apply(callsOf(call), request)));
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
    ChangeLabelsReply reply =
        StoreErrors.asStatus(() -> writable(callsOf(call)).changeLabels(request));
    call.allowed();
    return reply;
  }

  private StoreCalls callsOf(Call call) {
    String user =
        values
            .get(Setting.USERS)
            .map(
                rules ->
                    rules
                        .userOf(call.certificateSubject())
                        .orElseThrow(
                            () ->
                                new ShieldException(
                                    Reason.DENIED,
                                    "No rule in shield.server.users matches "
                                        + Printable.of(call.certificateSubject().getName()))))
            .orElse(call.host());
    call.subject().with("user", user);
    return supervisor.guard().callsOf(new Caller(user, call.address()));
  }
}
