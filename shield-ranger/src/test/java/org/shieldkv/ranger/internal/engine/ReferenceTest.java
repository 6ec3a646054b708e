package org.shieldkv.ranger.internal.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ranger.Samples;

/**
 * Random policies, users and roles give the decisions of an evaluator that shares no code with
 * ours. With mistakes in the policies, they allow nothing that it denies for the intact ones.
 */
class ReferenceTest {
  private static final int BUNDLES = quickOrLong(150, 5000);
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

  /** Text in a policy, and what a mistake or an unsupported feature makes of it. */
  private static final List<List<String>> MISTAKES =
      Stream.of(
              "'type': 'attributes'#'type': '_expression'",
              "'attributes', 'values': ['#'attributes', 'values': ['(",
              "'attributes', 'values'#'attributes', 'value'",
              "'conditions'#'condition'",
              "'conditions': []#'conditions': 7",
              "'users'#'user'",
              "'groups': ['g1']#'groups': 'g1'",
              "'groups': ['public']#'groups': []",
              "['outer']#['outre']",
              "['outer']#['disabled']",
              "'accesses'#'access'",
              "{\"type\":\"#{\"type\":\"x",
              "'denyPolicyItems'#'denyItems'",
              "'allowExceptions'#'exceptions'",
              "'policyPriority'#'priority'",
              "'isDenyAllElse'#'denyAllElse'",
              "'isEnabled'#'validitySchedules': [{'endTime': 'soon'}], 'isEnabled'",
              "'isEnabled'#'zoneName': 'z', 'isEnabled'",
              "'resources'#'resource'",
              "'label'#'labels'",
              "['s']#['s ']",
              "'label': {'values': [\"#'label': {'values': [\"${X}",
              "'isExcludes'#'excludes'",
              "'isExcludes': #'isExcludes': [], 'isRecursive': ")
          .map(pair -> List.of(pair.split("#", -1)))
          .toList();

  private static final String ROLES =
      "{'name': 'inner', 'groups': [{'name': 'g0'}]}, {'name': 'outer', 'users': [{'name': 'u4'}], 'roles': [{'name': 'inner'}]}";

  private final Random random = new Random(9);
  private final Map<String, Map<String, Integer>> attributes = new TreeMap<>();
  private final Map<String, List<String>> groups = new TreeMap<>();

  @Test
  void rangerDecidesAsTheReferenceDoes() {
    int[] outcomes = new int[2];
    for (int bundle = 0; bundle < BUNDLES; bundle++) {
      String users = users();
      List<Policy> policies = Stream.generate(this::policy).limit(1 + random.nextInt(6)).toList();
      String file = file(policies.stream().map(Policy::json).toList(), users, ROLES);
      Rules rules = Samples.compile(file);
      // Some questions come twice, and the second answer is a remembered one.
      for (int i = 0; i < 200; i++) {
        Question question = new Question(pick(USERS), pick(LABELS), pick(ACCESSES));
        boolean expected = allowed(policies, question);
        assertThat(allows(rules, question)).as("%s in %s", question, file).isEqualTo(expected);
        outcomes[expected ? 1 : 0]++;
      }
    }
    assertThat(Arrays.stream(outcomes).min().orElseThrow()).isGreaterThan(BUNDLES * 10);
  }

  @Test
  void aBundleWithMistakesAllowsNothingThatTheIntactOneDenies() {
    int stillAllowed = 0;
    for (int bundle = 0; bundle < 2 * BUNDLES; bundle++) {
      String users = users();
      List<Policy> policies = Stream.generate(this::policy).limit(2 + random.nextInt(5)).toList();
      List<String> texts = new ArrayList<>(policies.stream().map(Policy::json).toList());
      int first = random.nextInt(texts.size());
      for (int i = 0; i <= bundle % 2; i++) {
        int index = (first + i) % texts.size();
        texts.set(index, withMistake(texts.get(index)));
      }
      String file = file(texts, users, ROLES + ", {'name': 'disabled', 'isEnabled': false}");
      Rules rules = Samples.compileAsServer(file);
      for (String user : USERS) {
        for (String label : LABELS) {
          for (String access : ACCESSES) {
            Question question = new Question(user, label, access);
            if (allows(rules, question)) {
              assertThat(allowed(policies, question)).as("%s in %s", question, file).isTrue();
              stillAllowed++;
            }
          }
        }
      }
    }
    assertThat(stillAllowed).isGreaterThan(BUNDLES * 10);
  }

  private String withMistake(String policy) {
    List<String> mistake =
        pick(MISTAKES.stream().filter(each -> policy.contains(each.get(0))).toList());
    MatchResult place =
        pick(Pattern.compile(mistake.get(0), Pattern.LITERAL).matcher(policy).results().toList());
    return policy.substring(0, place.start()) + mistake.get(1) + policy.substring(place.end());
  }

  private static String file(List<String> policies, String users, String roles) {
    return Samples.file(
        "{'policies': [" + String.join(",", policies) + "]}",
        users,
        "{'rangerRoles': [" + roles + "]}");
  }

  private static boolean allows(Rules rules, Question question) {
    Access access = Access.valueOf(question.access().toUpperCase(Locale.ROOT));
    return rules
        .decide(question.user(), new AccessRequest("s", question.label(), access))
        .allowed();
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
    boolean deniesAllElse = random.nextInt(12) == 0;
    Predicate<Question> allows = lists.get(0).matches().and(lists.get(1).matches().negate());
    Predicate<Question> denies = lists.get(2).matches().and(lists.get(3).matches().negate());
    return new Policy(
        "{'resources': {'store': {'values': ['s']}, 'label': {'values': %s, 'isExcludes': %s}}, 'policyPriority': %s, 'isEnabled': %s, 'isDenyAllElse': %s, %s, %s}"
            .formatted(
                json(values),
                excludes,
                priority,
                enabled,
                deniesAllElse,
                conditions.json(),
                lists.stream().map(Piece::json).collect(joining(","))),
        enabled ? priority : -1,
        applies.and(allows),
        applies.and(deniesAllElse ? denies.or(allows.negate()) : denies));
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
                new Piece(
                    "'users': "
                        + json(
                            named.stream()
                                .map(
                                    name ->
                                        pick(
                                            List.of(
                                                name, name + " ", name.toUpperCase(Locale.ROOT))))
                                .toList()),
                    q -> named.contains(q.user())),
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
    if (random.nextInt(6) == 0) {
      String name = pick(List.of("A", "B", "C"));
      List<String> values = some(List.of("0", "1", "2", "3"));
      boolean negated = random.nextBoolean();
      return new Piece(
          "%s %sin (%s)".formatted(name, negated ? "not " : "", String.join(", ", values)),
          q -> {
            Integer value = attributes.get(q.user()).get(name);
            return value != null && values.contains(value.toString()) != negated;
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
