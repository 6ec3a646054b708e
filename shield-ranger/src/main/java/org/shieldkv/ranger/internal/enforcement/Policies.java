package org.shieldkv.ranger.internal.enforcement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.audit.AuditSinks;
import org.shieldkv.ranger.internal.bundle.BundleSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's policies, polled from Ranger Admin or from a signed file. A bundle with mistakes comes
 * into force all the same. One that is refused leaves the last good bundle in force, until that is
 * past {@code shield.policy.max.age}. Thread-safe.
 */
public final class Policies implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Policies.class);

  private static final Duration GRACE = Duration.ofSeconds(30);

  /** The logs get no more mistakes of one bundle. */
  private static final int MAX_TOLD_MISTAKES = 100;

  /** Is told of changes, for the server's audit log. It must not throw. */
  public interface Observer {
    Observer NONE = new Observer() {};

    default void accepted(AcceptedBundle acceptance) {}

    /** Once for each new cause. */
    default void refused(String cause) {}

    /** Once for each new mistake in the bundle in force. */
    default void foundMistake(String mistake) {}
  }

  private final BundleSource source;
  private final AuditSinks sinks;
  private final CurrentBundle inForce;
  private final Observer observer;
  private final ScheduledExecutorService polls =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "shield-policies");
            thread.setDaemon(true);
            return thread;
          });
  private volatile @Nullable String problem;
  private volatile List<String> mistakes = List.of();

  /** Asks the source once, and fails if that leaves it without a bundle. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failures.
  public Policies(
      PoliciesConfig config, PolicyStorage storage, Observer observer, InstantSource clock) {
    this.source = config.openSource(clock);
    Optional<BundleSource> fallback =
        config
            .file()
            .filter(file -> source.isLive())
            .map(file -> new FileSource(file, config, clock));
    this.observer = observer;
    this.sinks = new AuditSinks(config.service(), config.audit());
    try {
      this.inForce = new CurrentBundle(config, storage, clock);
      inForce.bundle().ifPresent(source::resume);
      start(fallback);
    } catch (RuntimeException e) {
      source.close();
      sinks.close();
      throw e;
    }
    long millis = config.poll().toMillis();
    polls.scheduleWithFixedDelay(this::poll, millis, millis, MILLISECONDS);
  }

  /** Fails with {@link Reason#UNAVAILABLE} if the policies are too old to decide by. */
  public Authorizer authorizer() {
    return inForce
        .rules()
        .map(rules -> new Authorizer(rules, sinks))
        .orElseThrow(
            () ->
                new ShieldException(
                    Reason.UNAVAILABLE,
                    "The server's policies are past shield.policy.max.age, so it allows nothing; its log says why"));
  }

  public boolean areHealthy() {
    return problem == null && mistakes.isEmpty() && inForce.rules().isPresent();
  }

  /** How many mistakes the bundle in force has. */
  public int mistakes() {
    return mistakes.size();
  }

  /** How long the bundle in force holds if its source does not confirm or replace it. */
  public Duration timeLeft() {
    return inForce.timeLeft();
  }

  /** The {@link PolicyStorage} is not used after this. */
  @Override
  public void close() {
    polls.shutdownNow();
    try {
      polls.awaitTermination(GRACE.toSeconds(), SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    source.close();
    sinks.close();
  }

  private void start(Optional<BundleSource> fallback) {
    try {
      take(source);
    } catch (ShieldException e) {
      if (inForce.bundle().isEmpty()) {
        take(fallback.orElseThrow(() -> e));
        inForce.bundle().ifPresent(source::fallBackOn);
      }
      complain(String.valueOf(e.getMessage()));
    }
    // The stored bundle may have stayed in force.
    tellMistakes();
  }

  private void poll() {
    try {
      take(source);
      if (problem != null) {
        LOG.info("The policies are up to date again");
      }
      problem = null;
    } catch (ShieldException e) {
      complain(String.valueOf(e.getMessage()));
    } catch (RuntimeException | VirtualMachineError e) {
      // Otherwise there would never be another poll.
      complain(Printable.of(e));
    }
  }

  private void take(BundleSource from) {
    Optional<AcceptedBundle> accepted = inForce.takeFrom(from);
    tellMistakes();
    if (accepted.isPresent()) {
      LOG.info("The policies issued at {} are in force", accepted.get().bundle().issued());
      observer.accepted(accepted.get());
    }
  }

  private void tellMistakes() {
    List<String> found = inForce.mistakes();
    Set<String> told = new HashSet<>(mistakes);
    mistakes = found;
    found.stream()
        .filter(mistake -> !told.contains(mistake))
        .limit(MAX_TOLD_MISTAKES)
        .forEach(
            mistake -> {
              LOG.error("{}", mistake);
              observer.foundMistake(mistake);
            });
  }

  private void complain(String cause) {
    if (!cause.equals(problem) && !polls.isShutdown()) {
      problem = cause;
      LOG.error("No change to policies or users takes effect until this is mended: {}", cause);
      observer.refused(cause);
    }
  }
}
