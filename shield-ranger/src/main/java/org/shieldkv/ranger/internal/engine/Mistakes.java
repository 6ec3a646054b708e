package org.shieldkv.ranger.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ranger.internal.bundle.Json;

/** What was wrong in a bundle, and what was done about it. For one thread while it is filled. */
final class Mistakes {
  private record Mistake(String cause, String effect) {}

  private final List<Mistake> all = new ArrayList<>();

  /** Whether {@code check} passes. If it does not, its refusal is noted with {@code effect}. */
  boolean passes(Runnable check, String effect) {
    try {
      check.run();
      return true;
    } catch (ShieldException e) {
      add(String.valueOf(e.getMessage()), effect);
      return false;
    }
  }

  void add(String cause, String effect) {
    all.add(new Mistake(cause, effect));
  }

  Stream<String> causes() {
    return all.stream().map(Mistake::cause);
  }

  Stream<String> sentences() {
    return all.stream().map(each -> each.cause() + ". Until it is mended, " + each.effect());
  }

  static void require(boolean condition, String what, String problem) {
    if (!condition) {
      throw Json.refusal(what, problem);
    }
  }
}
