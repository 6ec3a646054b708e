package org.shieldkv.ranger.internal.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundlePart;
import org.shieldkv.ranger.internal.bundle.BundleSource;

/**
 * Downloads the parts of a service that have changed since the last time. The users come from
 * {@link AccountPoller} if this login may list them. For one thread.
 */
public final class Downloads implements BundleSource {
  /** A stream of edits must not hold a revocation up for ever. */
  private static final int MAX_PASSES = 4;

  private final AdminClient admin;
  private final String service;
  private final Map<BundlePart, ObjectNode> parts = new EnumMap<>(BundlePart.class);
  private @Nullable Bundle last;
  private final AccountPoller accounts;

  public Downloads(AdminClient admin, String service) {
    this.admin = admin;
    this.service = service;
    this.accounts = new AccountPoller(admin);
  }

  @Override
  public void resume(Bundle stored) {
    if (stored.hasListedAccounts()) {
      accounts.resume(stored.get(BundlePart.USERS));
    }
  }

  /** Who is disabled in {@code file} stays so until this login has listed the accounts. */
  @Override
  public void fallBackOn(Bundle file) {
    if (file.hasListedAccounts()) {
      accounts.fallBackOn(file.get(BundlePart.USERS));
    }
  }

  @Override
  public Bundle latest() {
    // Edits come between the parts. A pass without a change shows that they are of one moment.
    int passes = 1;
    while (refresh(passes == 1) && passes < MAX_PASSES) {
      passes++;
    }
    if (last == null) {
      Map<BundlePart, ObjectNode> all = new EnumMap<>(parts);
      all.put(BundlePart.USERS, accounts.usersFrom(users()));
      last = Bundle.of(service, all, Instant.now());
    }
    return last;
  }

  @Override
  public boolean isLive() {
    return true;
  }

  /** Admin does not announce every edit, so those that only a listing shows may be missing. */
  @Override
  public Optional<String> problem() {
    return accounts.problem();
  }

  @Override
  public void close() {
    accounts.close();
  }

  private boolean refresh(boolean first) {
    boolean changed = false;
    for (BundlePart part : BundlePart.values()) {
      ObjectNode known = parts.get(part);
      Optional<ObjectNode> reply =
          admin.get(
              part.downloadPath(service, known == null ? -1 : part.versionOf(known)),
              HttpURLConnection.HTTP_NOT_MODIFIED);
      // That is all that Admin says of roles until the first is made.
      if (reply.isEmpty() && known == null && part != BundlePart.ROLES) {
        throw new ShieldException(Reason.UNAVAILABLE, admin + " has sent no " + part);
      }
      if (reply.isPresent()) {
        if (!reply.get().path("serviceName").asText(service).equals(service)) {
          throw new ShieldException(
              Reason.SETTINGS, admin + " has sent the " + part + " of another service");
        }
        if (!reply.get().equals(parts.put(part, reply.get()))) {
          // A later part may fail.
          last = null;
          changed = true;
        }
      }
    }
    if (accounts.poll(users(), first)) {
      last = null;
      return true;
    }
    return changed;
  }

  private ObjectNode users() {
    return Objects.requireNonNull(parts.get(BundlePart.USERS));
  }
}
