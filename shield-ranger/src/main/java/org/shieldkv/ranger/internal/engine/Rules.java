package org.shieldkv.ranger.internal.engine;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundlePart;
import org.shieldkv.ranger.internal.bundle.Json;

/** A compiled bundle, which remembers its decisions. Thread-safe. */
public final class Rules {
  /** About 20 MB. Past it, all are forgotten. */
  private static final int MAX_REMEMBERED = 1 << 18;

  private record Question(String user, AccessRequest request) {}

  private final PolicyEngine engine;
  private final byte[] engineDigest;
  private final Users users;
  private final Map<Question, AccessDecision> verdicts = new ConcurrentHashMap<>();

  /** There are few different verdicts, and shared ones stay in the processor's cache. */
  private final Map<AccessDecision, AccessDecision> distinct = new ConcurrentHashMap<>();

  private Rules(Bundle bundle, @Nullable Rules earlier) {
    users = new Users(bundle.get(BundlePart.USERS));
    engineDigest =
        Json.digest(bundle.toJson().without(List.of("issued", BundlePart.USERS.toString())));
    engine =
        earlier != null
                && Arrays.equals(earlier.engineDigest, engineDigest)
                && earlier.users.principals.equals(users.principals)
            ? earlier.engine
            : new PolicyEngine(bundle, users.principals);
  }

  /**
   * A mistake in a policy, a role or a user is read so that it allows the least, and the rest
   * applies. Only a bundle that cannot be read at all fails, with {@link Reason#SETTINGS}. If just
   * attributes or members differ from those of {@code earlier}, the policies are not compiled
   * again.
   */
  public static Rules compile(Bundle bundle, @Nullable Rules earlier) {
    return new Rules(bundle, earlier);
  }

  /** Each mistake, and what it does until it is mended. */
  public List<String> mistakes() {
    return Stream.concat(engine.mistakes.sentences(), users.mistakes.sentences()).toList();
  }

  /** Fails with {@link Reason#SETTINGS}, and the first mistake, if there is one. */
  public Rules requireNoMistakes() {
    Optional<String> first =
        Stream.concat(engine.mistakes.causes(), users.mistakes.causes()).findFirst();
    if (first.isPresent()) {
      throw new ShieldException(Reason.SETTINGS, first.get());
    }
    return this;
  }

  /** Up to 100 names that nobody has: in denies, in their roles, and among the disabled. */
  public List<String> warnings() {
    return UnknownNames.in(engine, users);
  }

  /** Why the user is denied everything, if that is so. */
  public Optional<String> refusalOf(String user) {
    return users.find(user).isPresent() ? Optional.empty() : Optional.of(users.absenceOf(user));
  }

  /** Whom Ranger does not know is denied, even where the group public is allowed. */
  public AccessDecision decide(String name, AccessRequest request) {
    Question question = new Question(name, request);
    AccessDecision verdict = verdicts.get(question);
    if (verdict != null) {
      return verdict;
    }
    User user = users.find(name).orElse(null);
    if (user == null) {
      return AccessDecision.UNKNOWN_USER;
    }
    verdict = engine.decide(user, request);
    if (!engine.isTimed) {
      if (verdicts.size() >= MAX_REMEMBERED) {
        verdicts.clear();
      }
      verdicts.put(question, distinct.computeIfAbsent(verdict, first -> first));
    }
    return verdict;
  }

  /** Lines for a person. The last has the decision. */
  public List<String> explain(String name, AccessRequest request) {
    return users
        .find(name)
        .map(user -> new Explanation(engine, user, request).lines())
        .orElseGet(() -> List.of("Denied: " + users.absenceOf(name)));
  }
}
