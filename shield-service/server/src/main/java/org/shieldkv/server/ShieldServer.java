package org.shieldkv.server;

import com.google.protobuf.ByteString;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.keys.RangerKeyPolicy;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.calls.Listener;
import org.shieldkv.server.internal.role.RoleRules;
import org.shieldkv.server.internal.compaction.CompactionRole;
import org.shieldkv.enclave.internal.SgxPlatform;
import org.shieldkv.enclave.internal.SgxRules;
import org.shieldkv.server.internal.keys.Administration;
import org.shieldkv.server.internal.keys.AnchorQuota;
import org.shieldkv.server.internal.keys.AnchorRecords;
import org.shieldkv.server.internal.keys.GrantPolicy;
import org.shieldkv.server.internal.keys.JobKeys;
import org.shieldkv.server.internal.keys.KeyPolicy;
import org.shieldkv.server.internal.keys.KeyCalls;
import org.shieldkv.server.internal.keys.OneTimeLedger;
import org.shieldkv.server.internal.keys.Tickets;
import org.shieldkv.server.internal.keys.state.StateChanges;
import org.shieldkv.server.internal.keys.state.CurrentState;
import org.shieldkv.server.internal.keys.state.StateCipher;
import org.shieldkv.server.internal.state.stored.State;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.store.StoreRole;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.monitoring.StatusPages;

/**
 * The server of {@code shield serve}. In the keys role ({@code docs/key-service.md}) its own key
 * source seals its state. In the compaction role ({@code docs/offloading.md}) it has none. The
 * store role ({@code docs/access.md}) serves records by Ranger's policies. Failures are a {@link
 * ShieldException}.
 */
public final class ShieldServer implements AutoCloseable {
  private static final int DEFAULT_RATE = 10_000;
  private static final int DEFAULT_STORE_RATE = 1_000_000;

  private interface Binding<T> {
    T bind(InetSocketAddress address) throws IOException;
  }

  /** What the keys role keeps. */
  private record KeyState(
      CurrentState keeper,
      OneTimeLedger ledger,
      Tickets tickets,
      AnchorQuota anchor,
      @Nullable RangerKeyPolicy ranger) {
    List<ServerServiceDefinition> servicesBehind(Gate gate, Set<String> admins, AuditLog audit) {
      KeyPolicy policy = ranger == null ? new GrantPolicy(keeper) : ranger;
      KeyCalls keys = new KeyCalls(policy, ledger);
      return List.of(
          keys.behind(gate),
          new JobKeys(keys, policy, tickets).behind(gate),
          new AnchorRecords(keys, anchor, audit).behind(gate),
          new Administration(admins, ranger == null, keeper, ledger, audit).behind(gate));
    }
  }

  /** In the order in which they are to run. */
  private final Deque<Runnable> closers = new ArrayDeque<>();

  private int port;
  private OptionalInt metricsPort = OptionalInt.empty();

  private ShieldServer() {}

  /**
   * Creates the state of a new service, once for all its replicas. Starting never does that, or a
   * server that had lost its state would issue keys as if nothing had happened.
   */
  public static void initialize(ShieldSettings settings) {
    create(settings, seal -> StateChanges.first(Instant.now()));
  }

  /** Creates the state from a {@link ServiceAdmin#backup}. It never replaces one. */
  public static void restore(ShieldSettings settings, Path backup) {
    String what = "Backup " + Printable.of(backup);
    ByteString sealed;
    try {
      sealed = ByteString.copyFrom(SmallFiles.read(backup, Limits.MAX_REPLY_BYTES));
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, what + " cannot be read: " + IoErrors.cause(e), e);
    }

    create(settings, seal -> StateChanges.restored(seal.open(sealed, what), Instant.now()));
  }

  /** Returns once the server listens. */
  public static ShieldServer start(ShieldSettings settings) {
    return start(settings, SgxPlatform.detect());
  }

  static ShieldServer start(ShieldSettings settings, Optional<SgxPlatform> sgx) {
    ShieldServer server = new ShieldServer();
    try {
      RoleRules.check(SettingValues.of(settings));
      sgx.ifPresent(platform -> SgxRules.check(SettingValues.of(settings)));
      server.run(settings, sgx.map(SgxPlatform::newIdentity).orElse(null));
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  /** The port of {@code shield.server.listen}, or the one that was chosen for port 0. */
  public int port() {
    return port;
  }

  /** The same for {@code shield.server.metrics}. */
  public OptionalInt metricsPort() {
    return metricsPort;
  }

  /** Stops the server. It may be called more than once. */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  private static void create(ShieldSettings settings, Function<StateCipher, State> state) {
    try (KeySource keys = ConfiguredKeySource.openWithoutSpares(settings);
        StateStorage storage = StateStorage.open(SettingValues.of(settings))) {
      StateCipher seal = new StateCipher(keys);
      if (!storage.create(seal.seal(state.apply(seal)))) {
        throw new ShieldException(
            Reason.CONFLICT,
            storage
                + " holds a service's state, and replacing it would lose its keys; use it, or name another place");
      }
    }
  }

  private void run(ShieldSettings settings, Credentials.@Nullable Identity attested) {
    SettingValues values = SettingValues.of(settings);
    Set<RoleName> roles = values.roles();
    Set<String> admins =
        roles.contains(RoleName.KEYS) ? values.require(Setting.ADMINS, "The server") : Set.of();
    ServerMetrics metrics = new ServerMetrics();
    AuditLog audit = new AuditLog(auditFile(values));
    Credentials credentials =
        Credentials.ofServer(values, attested, Gate.handshakeAuditor(audit, metrics));
    requireCurrent(credentials);

    Optional<KeyState> keys =
        roles.contains(RoleName.KEYS) ? Optional.of(openState(settings, audit)) : Optional.empty();
    Optional<CompactionRole> worker =
        roles.contains(RoleName.COMPACTION)
            ? Optional.of(new CompactionRole(settings))
            : Optional.empty();
    worker.ifPresent(role -> closers.push(role::close));
    Optional<StoreRole> store =
        roles.contains(RoleName.STORE) ? Optional.of(new StoreRole(values, audit)) : Optional.empty();
    store.ifPresent(role -> closers.push(role::close));
    AuditLine start = new AuditLine().with("action", "start");
    keys.ifPresent(state -> start.with("generation", state.keeper().lastKnownGeneration()));
    audit.recordDurably(start);
    closers.push(audit::close);

    int maxRequestBytes =
        store.isPresent()
            ? StoreLimits.MAX_REQUEST_BYTES
            : worker.isPresent() ? Limits.MAX_JOB_MESSAGE_BYTES : Limits.MAX_REQUEST_BYTES;
    int compactions = worker.map(CompactionRole::slots).orElse(0);
    Listener listener = new Listener(credentials, compactions, maxRequestBytes, audit, metrics);
    closers.push(listener::close);
    Gate gate =
        new Gate(
            listener.traffic(),
            credentials,
            values.get(Setting.RATE).orElse(store.isPresent() ? DEFAULT_STORE_RATE : DEFAULT_RATE),
            () -> keys.orElseThrow().keeper().current(),
            audit,
            metrics);
    List<ServerServiceDefinition> services = new ArrayList<>();
    keys.ifPresent(state -> services.addAll(state.servicesBehind(gate, admins, audit)));
    worker.ifPresent(role -> services.add(role.behind(gate)));
    store.ifPresent(role -> services.addAll(role.servicesBehind(gate)));
    Address address =
        values.get(Setting.LISTEN).orElse(new Address(Address.LOOPBACK, Address.SERVICE_PORT));
    port = bind(Setting.LISTEN, address, socket -> listener.start(socket, services));

    store.ifPresent(role -> role.addGauges(metrics));
    keys.map(KeyState::ranger).ifPresent(ranger -> ranger.addGauges(metrics));
    keys.ifPresent(
        state ->
            metrics.addGauge(
                "shield_state_generation",
                "The changes made to the service",
                state.keeper()::lastKnownGeneration));
    worker.ifPresent(
        role ->
            metrics.addGauge(
                "shield_compactions_running",
                "The jobs that this worker is running",
                role::running));
    metrics.addGauge(
        "shield_certificate_expiry_timestamp_seconds",
        "When the server's certificate expires",
        () -> Certificates.endOf(credentials.current().own()).getEpochSecond());
    showHealth(values, metrics, () -> sickParts(keys, store, audit, credentials, gate));
  }

  private void showHealth(SettingValues values, ServerMetrics metrics, Supplier<List<String>> sickParts) {
    metrics.addGauge(
        "shield_healthy", "1 if /health says ok", () -> sickParts.get().isEmpty() ? 1 : 0);
    if (values.get(Setting.METRICS).isPresent()) {
      StatusPages pages =
          bind(
              Setting.METRICS,
              values.get(Setting.METRICS).get(),
              socket -> new StatusPages(socket, metrics, sickParts));
      closers.push(pages::close);
      metricsPort = OptionalInt.of(pages.port());
    }
  }

  private KeyState openState(ShieldSettings settings, AuditLog audit) {
    KeySource keys = ConfiguredKeySource.openWithoutSpares(settings);
    closers.push(keys::close);
    StateStorage storage = StateStorage.open(SettingValues.of(settings));
    closers.push(storage::close);
    CurrentState keeper = new CurrentState(storage, new StateCipher(keys));
    closers.push(keeper::close);
    OneTimeLedger ledger = new OneTimeLedger(storage, InstantSource.system());
    closers.push(ledger::close);
    Tickets tickets = new Tickets(storage, InstantSource.system());
    closers.push(tickets::close);
    RangerKeyPolicy ranger = null;
    if (SettingValues.of(settings).hasPolicies()) {
      ranger = new RangerKeyPolicy(SettingValues.of(settings), keys, audit);
      closers.push(ranger::close);
    }
    return new KeyState(
        keeper,
        ledger,
        tickets,
        new AnchorQuota(storage.anchor(), SettingValues.of(settings)),
        ranger);
  }

  private static List<String> sickParts(
      Optional<KeyState> keys,
      Optional<StoreRole> store,
      AuditLog audit,
      Credentials credentials,
      Gate gate) {
    List<String> parts = new ArrayList<>(store.map(StoreRole::sickParts).orElse(List.of()));
    keys.map(KeyState::ranger)
        .filter(ranger -> !ranger.isHealthy())
        .ifPresent(ranger -> parts.add("policies"));
    keys.flatMap(state -> state.keeper().problem()).ifPresent(problem -> parts.add("state"));
    audit.problem().ifPresent(problem -> parts.add("audit"));
    if (credentials.problem().isPresent()
        || Instant.now().isAfter(Certificates.endOf(credentials.current().own()))) {
      parts.add("tls");
    }
    if (gate.lacksMemory()) {
      parts.add("memory");
    }
    return parts;
  }

  private static Path auditFile(SettingValues values) {
    if (values.roles().equals(Set.of(RoleName.COMPACTION))) {
      return values.require(Setting.AUDIT_FILE, "A worker");
    }
    return values.get(Setting.ZOOKEEPER).isPresent()
        ? values.require(Setting.AUDIT_FILE, "A replica")
        : values
            .get(Setting.AUDIT_FILE)
            .orElseGet(
                () ->
                    values
                        .require(Setting.SERVER_DIR, "A server without shield.server.zookeeper")
                        .resolve("audit.log"));
  }

  private static void requireCurrent(Credentials credentials) {
    try {
      Certificates.requireCurrent(credentials.current().own(), Instant.now());
    } catch (CertificateException e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The certificate in shield.tls.certificate is of no use: " + e.getMessage(),
          e);
    }
  }

  private static <T> T bind(Setting<Address> setting, Address address, Binding<T> binding) {
    try {
      InetSocketAddress socket = new InetSocketAddress(address.host(), address.port());
      if (socket.isUnresolved()) {
        throw new IOException("the name does not resolve");
      }
      return binding.bind(socket);
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new ShieldException(
          Reason.IO,
          "The server cannot listen on %s (%s); check %s"
              .formatted(address, Printable.of(String.valueOf(cause.getMessage())), setting),
          e);
    }
  }
}
