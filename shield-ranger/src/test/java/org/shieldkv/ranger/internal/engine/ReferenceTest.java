package org.shieldkv.ranger.internal.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ranger.Samples;

/**
 * Random policies, users and roles give the decisions of an evaluator that shares no code with
 * ours.
 */
class ReferenceTest {
  private static final int BUNDLES =
      "long".equals(System.getProperty("shield.test.mode")) ? 5000 : 150;
  private static final List<String> USERS = List.of("u0", "u1", "u2", "u3", "u4");
  private static final List<String> GROUPS = List.of("g0", "g1");
  private static final List<String> LABELS = List.of("a", "ab", "b", "B", "u1");
  private static final List<String> ACCESSES = List.of("read", "write", "delete", "admin");
  private static final List<String> LISTS =
      List.of("policyItems", "allowExceptions", "denyPolicyItems", "denyExceptions");

  private record Question(String user, String label, String access) {}

  /** A piece of a policy file, and what it means. */
  private record Piece(String json, Predicate<Question> matches) {}

  private record Policy(
      String json, int priority, Predicate<Question> allows, Predicate<Question> denies) {}

  private final Random random = new Random(9);
  private final Map<String, Map<String, Integer>> attributes = new TreeMap<>();
  private final Map<String, List<String>> groups = new TreeMap<>();

  @Test
  void rangerDecidesAsTheReferenceDoes() {
    int[] outcomes = new int[2];
    for (int bundle = 0; bundle < BUNDLES; bundle++) {
      String users = users();
      List<Policy> policies = Stream.generate(this::policy).limit(1 + random.nextInt(6)).toList();
      String file =
          Samples.file(
              "{'policies': [" + policies.stream().map(Policy::json).collect(joining(",")) + "]}",
              users,
              "{'rangerRoles': [{'name': 'inner', 'groups': [{'name': 'g0'}]}, {'name': 'outer', 'users': [{'name': 'u4'}], 'roles': [{'name': 'inner'}]}]}");
      Rules rules = Samples.compile(file);
      // Some questions come twice, and the second answer is a remembered one.
      for (int i = 0; i < 200; i++) {
        Question question = new Question(pick(USERS), pick(LABELS), pick(ACCESSES));
        Request request =
            new Request(
                "s", question.label(), Access.valueOf(question.access().toUpperCase(Locale.ROOT)));
        boolean expected = allowed(policies, question);
        assertThat(rules.decide(question.user(), request).allowed())
            .as("%s in %s", question, file)
            .isEqualTo(expected);
        outcomes[expected ? 1 : 0]++;
      }
    }
    assertThat(Arrays.stream(outcomes).min().orElseThrow()).isGreaterThan(BUNDLES * 10);
  }

  private static boolean allowed(List<Policy> policies, Question question) {
    for (int priority : new int[] {1, 0}) {
      List<Policy> level =
          policies.stream().filter(policy -> policy.priority() == priority).toList();
      if (level.stream().anyMatch(policy -> policy.denies().test(question))) {
        return false;
      }
      if (level.stream().anyMatch(policy -> policy.allows().test(question))) {
        return true;
      }
    }
    return false;
  }

  private String users() {
    for (String user : USERS) {
      attributes.put(user, new TreeMap<>());
      some(List.of("A", "B", "C"))
          .forEach(name -> attributes.get(user).put(name, random.nextInt(4)));
      groups.put(user, random.nextBoolean() ? some(GROUPS) : List.of());
    }
    return "{'userAttrMapping': %s, 'userGroupMapping': %s}"
        .formatted(json(attributes), json(groups));
  }

  private Policy policy() {
    List<String> values = some(List.of("a", "a*", "?", "b", "*", "{USER}"));
    boolean excludes =
        !values.contains("*") && !values.contains("{USER}") && random.nextInt(5) == 0;
    Predicate<Question> named =
        q ->
            values.stream()
                    .anyMatch(
                        value ->
                            q.label()
                                .matches(
                                    value
                                        .replace("{USER}", q.user())
                                        .replace("*", ".*")
                                        .replace('?', '.')))
                != excludes;
    Piece conditions = conditions(5);
    Predicate<Question> applies = named.and(conditions.matches());
    List<Piece> lists =
        LISTS.stream().map(list -> items(list, list.equals("policyItems") ? 3 : 2)).toList();
    int priority = random.nextInt(4) / 3;
    boolean enabled = random.nextInt(10) > 0;
    return new Policy(
        "{'resources': {'store': {'values': ['s']}, 'label': {'values': %s, 'isExcludes': %s}}, 'policyPriority': %s, 'isEnabled': %s, %s, %s}"
            .formatted(
                json(values),
                excludes,
                priority,
                enabled,
                conditions.json(),
                lists.stream().map(Piece::json).collect(joining(","))),
        enabled ? priority : -1,
        applies.and(lists.get(0).matches()).and(lists.get(1).matches().negate()),
        applies.and(lists.get(2).matches()).and(lists.get(3).matches().negate()));
  }

  private Piece items(String list, int bound) {
    List<Piece> items = Stream.generate(this::item).limit(random.nextInt(bound)).toList();
    return new Piece(
        "'%s': [%s]".formatted(list, items.stream().map(Piece::json).collect(joining(","))),
        q -> items.stream().anyMatch(item -> item.matches().test(q)));
  }

  private Piece item() {
    List<String> named = some(USERS);
    Piece who =
        pick(
            List.of(
                new Piece("'users': " + json(named), q -> named.contains(q.user())),
                new Piece("'groups': ['public']", q -> true),
                new Piece("'groups': ['g1']", q -> groups.get(q.user()).contains("g1")),
                new Piece(
                    "'roles': ['outer']",
                    q -> q.user().equals("u4") || groups.get(q.user()).contains("g0"))));
    List<String> accesses = random.nextInt(8) == 0 ? List.of("_ALL") : some(ACCESSES);
    Piece conditions = conditions(2);
    return new Piece(
        "{%s, 'accesses': %s, %s}"
            .formatted(
                who.json(),
                json(accesses.stream().map(type -> Map.of("type", type)).toList()),
                conditions.json()),
        who.matches()
            .and(conditions.matches())
            .and(q -> accesses.contains("_ALL") || accesses.contains(q.access())));
  }

  private Piece conditions(int oneIn) {
    if (random.nextInt(oneIn) > 0) {
      return new Piece("'conditions': []", q -> true);
    }
    Piece condition = condition(3);
    return new Piece(
        "'conditions': [{'type': 'attributes', 'values': ['" + condition.json() + "']}]",
        condition.matches());
  }

  private Piece condition(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      String name = pick(List.of("A", "B", "C"));
      String operator = pick(List.of("=", "!=", "<", "<=", ">", ">="));
      int bound = random.nextInt(4);
      return new Piece(
          name.toLowerCase(Locale.ROOT) + " ".repeat(random.nextInt(2)) + operator + bound,
          q -> {
            Integer value = attributes.get(q.user()).get(name);
            return value != null
                && (operator.equals("!=")
                    ? value != bound
                    : operator.contains(value == bound ? "=" : value < bound ? "<" : ">"));
          });
    }
    Piece left = condition(depth - 1);
    Piece right = condition(depth - 1);
    return pick(
        List.of(
            new Piece(
                "(%s AND %s)".formatted(left.json(), right.json()),
                left.matches().and(right.matches())),
            new Piece(
                "(%s or %s)".formatted(left.json(), right.json()),
                left.matches().or(right.matches())),
            new Piece("Not " + left.json(), left.matches().negate())));
  }

  private <T> T pick(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }

  private List<String> some(List<String> all) {
    return Stream.generate(() -> pick(all))
        .limit(1 + random.nextInt(all.size() - 1))
        .distinct()
        .toList();
  }

  private static String json(Object value) {
    return new ObjectMapper().valueToTree(value).toString();
  }
}
