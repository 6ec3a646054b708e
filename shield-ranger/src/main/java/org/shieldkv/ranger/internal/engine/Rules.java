package org.shieldkv.ranger.internal.engine;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.Part;

/** A compiled bundle, which remembers its decisions. Thread-safe. */
public final class Rules {
  /** About 20 MB. Past it, all are forgotten. */
  private static final int MAX_REMEMBERED = 1 << 18;

  private record Question(String user, Request request) {}

  private final Engine engine;
  private final byte[] engineDigest;
  private final Map<String, User> users;
  private final Map<Question, Verdict> verdicts = new ConcurrentHashMap<>();

  /** There are few different verdicts, and shared ones stay in the processor's cache. */
  private final Map<Verdict, Verdict> distinct = new ConcurrentHashMap<>();

  private Rules(Bundle bundle, @Nullable Rules earlier) {
    users = Users.byName(bundle.get(Part.USERS));
    engineDigest = Json.digest(bundle.toJson().without(List.of("issued", Part.USERS.toString())));
    engine =
        earlier != null && Arrays.equals(earlier.engineDigest, engineDigest)
            ? earlier.engine
            : new Engine(bundle);
  }

  /**
   * Fails with {@link Reason#SETTINGS} unless all of the bundle can be honoured. If only its users
   * differ from those of {@code earlier}, the policies are not compiled again.
   */
  public static Rules compile(Bundle bundle, @Nullable Rules earlier) {
    return new Rules(bundle, earlier);
  }

  public boolean knows(String user) {
    return users.containsKey(user);
  }

  /** Whom Ranger does not know is denied, even where the group public is allowed. */
  public Verdict decide(String name, Request request) {
    Question question = new Question(name, request);
    Verdict verdict = verdicts.get(question);
    if (verdict != null) {
      return verdict;
    }
    User user = users.get(name);
    if (user == null) {
      return Verdict.STRANGER;
    }
    verdict = engine.decide(user, request);
    if (!engine.isTimed()) {
      if (verdicts.size() >= MAX_REMEMBERED) {
        verdicts.clear();
      }
      verdicts.put(question, distinct.computeIfAbsent(verdict, first -> first));
    }
    return verdict;
  }

  /** Lines for a person. The last has the decision. */
  public List<String> explain(String name, Request request) {
    User user = users.get(name);
    return user == null
        ? List.of("Denied: Ranger knows no user " + Printable.of(name))
        : new Explanation(engine, user, request).lines();
  }
}
