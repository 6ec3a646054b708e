package org.shieldkv.bench.internal.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.store.RemoteStore;
import org.shieldkv.client.internal.store.StoreCalls;
import org.shieldkv.enclave.internal.EnclaveMain;
import org.shieldkv.enclave.internal.Image;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.server.internal.store.Backends;
import org.shieldkv.server.internal.store.Guard;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.ycsb.internal.store.GuardedValues;
import org.shieldkv.ycsb.internal.store.Values;

/** A guarded store for one trial, here or in a child process. */
final class GuardedEngine {
  private static final int MANY_LABELS = 65_536;
  private static final int MANY_USERS = 1000;

  private final Closer owner;
  private final Organisation organisation;
  private final StoreCalls calls;
  private @Nullable Backend backend;

  /** It lasts until {@code owner} is closed. */
  GuardedEngine(Trial trial, Closer owner) throws IOException {
    this.owner = owner;
    Path folder = Path.of(trial.folder());
    double share = Math.min(1, trial.sizes().scale());
    organisation =
        trial.contender() == Contender.GUARDED_LABELS
            ? new Organisation((int) (MANY_LABELS * share), MANY_USERS)
            : new Organisation(1, 1);
    Properties settings = organisation.settingsIn(folder);
    settings.putAll(trial.keys());
    Optional<String> index = trial.contender().index();
    // With an index, this one setting covers the memtables too.
    long cacheBytes = trial.sizes().cacheBytes() * (index.isPresent() ? 2 : 1);
    settings.setProperty("shield.server.cache.bytes", Long.toString(Math.max(1 << 20, cacheBytes)));
    index.ifPresent(kind -> settings.setProperty("shield.server.index", kind));
    if (trial.contender() == Contender.SEPARATED_TWIN) {
      settings.remove("shield.anchor");
      settings.setProperty("shield.trusted.dir", trial.database().resolve("trusted").toString());
    }
    boolean loaded = Files.exists(trial.database());
    if (loaded) {
      Backends.accept(ShieldSettings.of(settings), "A benchmark's data set");
    }
    calls =
        trial.contender() == trial.contender().format()
            ? openHere(settings)
            : startChild(trial, settings);
    if (!loaded) {
      organisation.createLabels(calls);
    }
  }

  Values values() {
    return new GuardedValues(calls, organisation::labelOf, false);
  }

  /** The value of each key, which is empty if there is none. */
  List<byte[]> getAll(List<byte[]> keys) {
    return calls.getAll(Lists.transform(keys, ByteString::copyFrom)).stream()
        .map(row -> row.getValue().toByteArray())
        .toList();
  }

  void compact() {
    Objects.requireNonNull(backend).compact();
  }

  Backend.Traffic traffic() {
    return backend == null ? new Backend.Traffic(0, 0) : backend.traffic();
  }

  private StoreCalls openHere(Properties settings) {
    ShieldSettings parsed = ShieldSettings.of(settings);
    backend = Backends.open(parsed);
    Guard guard = new Guard(parsed, backend, Policies.Observer.NONE);
    owner.register(guard::close);
    return guard.callsOf(new Caller(Organisation.user(0), ""));
  }

  private StoreCalls startChild(Trial trial, Properties settings) throws IOException {
    settings.setProperty("shield.server.roles", "store");
    settings.setProperty("shield.server.listen", "0");
    Path file = Path.of(trial.folder(), "server.properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    ProcessBuilder launcher =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            EnclaveMain.class.getName(),
            file.toString());
    if (trial.contender() == Contender.GUARDED_GRAMINE) {
      Path imageFolder = Path.of(trial.folder() + "-image-" + ProcessHandle.current().pid());
      Image image = new Image(imageFolder);
      image.build(new Image.Recipe(file, Image.ownClassPath(), false, 4, null));
      launcher = image.launcher(1);
      owner.register(() -> MoreFiles.deleteRecursively(imageFolder));
    }
    Process server = launcher.redirectErrorStream(true).start();
    Runnable stop =
        () -> {
          server.destroy();
          server.onExit().join();
        };
    owner.register(stop::run);
    Runtime.getRuntime().addShutdownHook(new Thread(stop));
    settings.setProperty("shield.enclave", "127.0.0.1:" + portOf(server));
    settings.setProperty("shield.enclave.unattested", "allow");
    settings.setProperty("shield.enclave.seen", Path.of(trial.folder(), "seen").toString());
    RemoteStore remote = new RemoteStore(ShieldSettings.of(settings));
    owner.register(remote::close);
    return remote;
  }

  private static String portOf(Process server) throws IOException {
    BufferedReader lines = server.inputReader(UTF_8);
    String last = "";
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.startsWith(EnclaveMain.READY)) {
        return line.substring(EnclaveMain.READY.length());
      }
      last = line;
    }
    throw new IOException("The guarded store did not start: " + last);
  }
}
