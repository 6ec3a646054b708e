package org.shieldkv.ranger.internal.admin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.Part;
import org.shieldkv.ranger.internal.bundle.UserFields;

/**
 * Lists the {@link Accounts} again and again, on a thread of its own. That takes minutes where
 * there are many, and the edits that Admin announces must not wait for it. For one thread.
 */
final class AccountWatch implements AutoCloseable {
  /** A poll waits this long for a listing, unless the last one took longer. */
  private static final Duration QUICK = Duration.ofSeconds(2);

  /**
   * Listing takes at most a tenth of the time, as long as that needs no longer pause than the next.
   */
  private static final int PAUSE_PER_LISTING = 9;

  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final AdminClient admin;

  /**
   * The last result, with the version of the download before it. Empty if this login may not list.
   */
  private Optional<ObjectNode> listed = Optional.empty();

  private boolean hasResult;
  private @Nullable ShieldException failure;
  private @Nullable FutureTask<Optional<ObjectNode>> running;
  private long startedVersion = -1;
  private volatile long tookNanos;
  private volatile long dueNanos = System.nanoTime();

  AccountWatch(AdminClient admin) {
    this.admin = admin;
  }

  /** Starts from an earlier listing, so that the first poll need not wait for a new one. */
  void resume(ObjectNode users) {
    listed = Optional.of(users);
    hasResult = true;
  }

  /** Starts a listing if one is due, and returns whether one has ended with news. */
  boolean poll(ObjectNode download, boolean mayRepeat) {
    long version = Part.USERS.versionOf(download);
    boolean quick = tookNanos < QUICK.toNanos();
    long waitNanos = 0;
    if (running == null
        && (!hasResult
            || (quick && version != startedVersion)
            || (mayRepeat && System.nanoTime() - dueNanos >= 0))) {
      startedVersion = version;
      running = new FutureTask<>(() -> list(download));
      Thread thread = new Thread(running, "shield-accounts");
      thread.setDaemon(true);
      thread.start();
      waitNanos = quick ? QUICK.toNanos() : 0;
    }
    return running != null && collect(running, hasResult ? waitNanos : Long.MAX_VALUE);
  }

  /** Throws if the last listing has failed. */
  void requireWorking() {
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * The users of a bundle. Admin makes its download anew for each version, so one of another
   * version than the listing is the newer, in all but who is disabled.
   */
  ObjectNode usersFrom(ObjectNode download) {
    if (listed.isEmpty()) {
      return download;
    }
    if (Part.USERS.versionOf(listed.get()) == Part.USERS.versionOf(download)) {
      return listed.get();
    }
    ObjectNode users = Json.object().setAll(download);
    for (String field : List.of(UserFields.DISABLED_USERS, UserFields.DISABLED_GROUPS)) {
      users.set(field, listed.get().get(field));
    }
    return users;
  }

  @Override
  public void close() {
    if (running != null) {
      running.cancel(true);
    }
  }

  private boolean collect(FutureTask<Optional<ObjectNode>> task, long waitNanos) {
    Optional<ObjectNode> before = listed;
    try {
      listed = task.get(waitNanos, NANOSECONDS);
      hasResult = true;
      failure = null;
    } catch (TimeoutException stillRunning) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ShieldException(
          Reason.UNAVAILABLE, "The wait for " + admin + " was interrupted", e);
    } catch (ExecutionException e) {
      failure =
          e.getCause() instanceof ShieldException known
              ? known
              : new ShieldException(Reason.UNAVAILABLE, Printable.of(e), e);
    }
    running = null;
    if (!hasResult) {
      requireWorking();
    }
    return !listed.equals(before);
  }

  private Optional<ObjectNode> list(ObjectNode download) {
    long start = System.nanoTime();
    try {
      return new Accounts(admin).read().map(users -> completed(users, download));
    } finally {
      long end = System.nanoTime();
      tookNanos = end - start;
      dueNanos = end + Math.min(PAUSE_PER_LISTING * (end - start), LONGEST_PAUSE.toNanos());
    }
  }

  /**
   * Whom only the download has counts as disabled, or each new version would let that user in for a
   * while.
   */
  private static ObjectNode completed(ObjectNode users, ObjectNode download) {
    Set<String> disabled = new TreeSet<>(Json.texts(users, UserFields.DISABLED_USERS, "The users"));
    download.path(UserFields.USERS).properties().stream()
        .map(Map.Entry::getKey)
        .filter(name -> !users.path(UserFields.USERS).has(name))
        .forEach(disabled::add);
    disabled.forEach(users.putArray(UserFields.DISABLED_USERS)::add);
    return users.put(UserFields.VERSION, Part.USERS.versionOf(download));
  }
}
