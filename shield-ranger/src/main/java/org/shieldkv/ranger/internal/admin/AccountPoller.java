package org.shieldkv.ranger.internal.admin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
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
import org.shieldkv.ranger.internal.bundle.BundlePart;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.UserFields;

/**
 * Lists the {@link Accounts} again and again, on a thread of its own. That takes minutes where
 * there are many, and the edits that Admin announces must not wait for it. For one thread.
 */
final class AccountPoller implements AutoCloseable {
  /** A poll waits this long for a listing, unless the last one took longer. */
  private static final Duration QUICK = Duration.ofSeconds(2);

  /** Listing takes at most a tenth of the time, unless {@link #LONGEST_PAUSE} cuts the pause. */
  private static final int PAUSE_PER_LISTING = 9;

  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /**
   * Its session lasts only while listings succeed. One that began before the login had its role
   * would be shown all users, but only the login's own groups.
   */
  private final AdminClient admin;

  /**
   * The last listing, with the version of the download before it. It is never dropped, since
   * Admin's download alone would bring deleted and disabled accounts back.
   */
  private Optional<ObjectNode> listed = Optional.empty();

  private boolean hasResult;
  private @Nullable String problem;
  private @Nullable FutureTask<Optional<ObjectNode>> running;
  private long startedVersion = -1;
  private volatile long tookNanos;
  private volatile long dueNanos = System.nanoTime();

  AccountPoller(AdminClient admin) {
    this.admin = new AdminClient(admin);
  }

  /** Starts from an earlier listing, so that the first poll need not wait for a new one. */
  void resume(ObjectNode users) {
    fallBackOn(users);
    hasResult = true;
  }

  /** These count as the last listing if this login turns out to lack the role. */
  void fallBackOn(ObjectNode users) {
    listed = Optional.of(users);
  }

  /** Starts a listing if one is due, and returns whether one has ended with news. */
  boolean poll(ObjectNode download, boolean mayRepeat) {
    long version = BundlePart.USERS.versionOf(download);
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

  /** Why the last listing has failed, if it has. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * The users of a bundle. Admin makes its download anew for each version, so one of another
   * version than the listing is the newer, in all but who is disabled.
   */
  ObjectNode usersFrom(ObjectNode download) {
    if (listed.isEmpty()) {
      return download;
    }
    if (BundlePart.USERS.versionOf(listed.get()) == BundlePart.USERS.versionOf(download)) {
      return listed.get();
    }
    ObjectNode users = download.deepCopy();
    UserFields.MAPPING_OF_DISABLED.forEach(
        (list, mapping) -> {
          JsonNode entries = listed.get().path(mapping);
          ArrayNode disabled = users.putArray(list);
          for (String name : Json.texts(listed.get(), list, "The users")) {
            disabled.add(name);
            if (entries.has(name)) {
              users.withObjectProperty(mapping).putIfAbsent(name, entries.get(name));
            }
          }
        });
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
      Optional<ObjectNode> result = task.get(waitNanos, NANOSECONDS);
      listed = result.or(() -> before);
      hasResult = true;
      problem = result.isPresent() ? null : "The server " + Accounts.NEEDS_ROLE;
    } catch (TimeoutException stillRunning) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ShieldException(
          Reason.UNAVAILABLE, "The wait for " + admin + " was interrupted", e);
    } catch (ExecutionException e) {
      running = null;
      ShieldException failure =
          e.getCause() instanceof ShieldException known
              ? known
              : new ShieldException(Reason.UNAVAILABLE, Printable.of(e), e);
      if (!hasResult) {
        throw failure;
      }
      problem =
          "The server cannot list Ranger's accounts, and so misses deleted users and groups, changed members and disabled accounts: "
              + failure.getMessage();
    }
    running = null;
    return !listed.equals(before);
  }

  private Optional<ObjectNode> list(ObjectNode download) {
    long start = System.nanoTime();
    Optional<ObjectNode> result = Optional.empty();
    try {
      result = new Accounts(admin).read();
      return result.map(users -> completed(users, download));
    } finally {
      if (result.isEmpty()) {
        admin.leaveSession();
      }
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
    disabled.forEach(users.withObjectProperty(UserFields.USERS)::putObject);
    return users.put(UserFields.VERSION, BundlePart.USERS.versionOf(download));
  }
}
