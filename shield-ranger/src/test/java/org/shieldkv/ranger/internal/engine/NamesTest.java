package org.shieldkv.ranger.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.ranger.Samples;
import org.shieldkv.ranger.internal.bundle.SignedBundle;

/** How the names of users, groups and roles are matched. */
class NamesTest {
  private static final AccessRequest READ = new AccessRequest("s", "a", Access.READ);
  private static final String USERS =
      """
      {'userAttrMapping': {'bob': {'Level': '1'}, 'Carol': {}, 'dan': {}, 'Dan': {}},
       'groupAttrMapping': {'Staff': {}, 'Public': {}}, 'disabledGroups': ['gone'], 'disabledUsers': ['eve'],
       'userGroupMapping': {'BOB': ['staff ', 'gone'], 'Dan': ['Public']}}""";
  private static final String ROLES =
      "{'rangerRoles': [{'name': 'Ops', 'users': [{'name': 'carol'}]}, {'name': 'old', 'groups': [{'name': 'gone'}]}]}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'users': ['Bob']#bob#bob",
        "'users': ['bob\u00a0']#bob#bob",
        "'users': ['carol']#carol#carol",
        "'groups': ['STAFF']#bob#bob",
        "'roles': [' ops']#carol#carol",
        "'users': ['Dan']#Dan#dan Dan",
        "'users': ['DAN']##dan Dan",
        "'groups': ['Public']#Dan#bob carol dan Dan",
        "'groups': ['gone']##bob",
        "'roles': ['old']##bob"
      })
  void aNameInDoubtCountsInADenyAndNotInAnAllow(String who, String allowed, String denied) {
    String item = "[{" + who + ", 'accesses': [{'type': 'read'}]}]";
    Rules allowing = rules("'policyItems': " + item);
    Rules denying =
        rules(
            "'policyItems': [{'groups': ['public'], 'accesses': [{'type': 'read'}]}], 'denyPolicyItems': "
                + item);

    List<String> users = List.of("bob", "carol", "dan", "Dan");
    assertThat(users.stream().filter(user -> allowing.decide(user, READ).allowed()))
        .containsExactly(allowed == null ? new String[0] : allowed.split(" ", -1));
    assertThat(users.stream().filter(user -> !denying.decide(user, READ).allowed()))
        .containsExactly(denied.split(" ", -1));
  }

  @Test
  void theMacroOfTheUserHasRangersSpelling() {
    Rules rules =
        Samples.compile(
            file("'policyItems': [{'users': ['{USER}'], 'accesses': [{'type': 'read'}]}]")
                .replace("[\"a\"]", "[\"{USER}\"]"));

    assertThat(rules.decide("carol", new AccessRequest("s", "Carol", Access.READ)).allowed())
        .isTrue();
    assertThat(rules.decide("carol", new AccessRequest("s", "carol", Access.READ)).allowed())
        .isFalse();
    assertThat(rules.refusalOf("EVE"))
        .contains("The account of eve is disabled in Ranger, or has been deleted");
  }

  @Test
  void aNewSpellingAmongTheUsersReachesPoliciesThatHaveNotChanged() {
    String file = file("'policyItems': [{'users': ['bob'], 'accesses': [{'type': 'read'}]}]");
    Rules renamed =
        Rules.compile(
            SignedBundle.parse(file.replace("\"bob\": {", "\"Bob\": {").getBytes(UTF_8), "")
                .bundle(),
            Samples.compile(file));

    assertThat(renamed.decide("bob", READ).allowed()).isTrue();
  }

  @Test
  void aDenyForANameThatNobodyHasIsPointedOutWithTheNearest() {
    PolicyFile file =
        PolicyFile.parse(
            file(
                """
                'policyItems': [{'users': ['future'], 'accesses': [{'type': 'read'}]}],
                'denyPolicyItems': [{'users': ['Bob', 'eve', 'carl'], 'groups': ['staf', 'gone'], 'accesses': [{'type': 'read'}],
                  'conditions': [{'type': 'attributes', 'values': ['level=1 or levle in (2, 3)']}]}]"""));

    assertThat(file.warnings())
        .containsExactly(
            "Policy 1 (\"p\") has a deny for the user \"carl\", a name that nobody has; the nearest is \"Carol\"",
            "Policy 1 (\"p\") has a deny for the group \"staf\", a name that nobody has; the nearest is \"Staff\"",
            "Policy 1 (\"p\") has a deny for the attribute \"LEVLE\", a name that nobody has; the nearest is \"LEVEL\"",
            "The list of users disables the user \"eve\", a name that nobody has; the nearest is \"Dan\"");
    assertThat(file.withAttributes("CAROL ", Map.of("levle", "2")).warnings())
        .hasSize(3)
        .first()
        .asString()
        .endsWith("\"Carol\"");
  }

  @Test
  void aMemberThatNobodyIsIsPointedOutInEveryRoleThatTakesAccessAway() {
    String roles =
        """
        {'rangerRoles': [
          {'name': 'Outer', 'users': [{'name': 'Bob'}, {'name': 'bbo'}], 'roles': [{'name': 'middle'}]},
          {'name': 'middle', 'roles': [{'name': 'inner'}]},
          {'name': 'inner', 'groups': [{'name': 'staf'}]},
          {'name': 'excepted', 'users': [{'name': 'bobb'}], 'roles': [{'name': 'inner'}]},
          {'name': 'allowed', 'users': [{'name': 'future'}]}]}""";
    String policy =
        Samples.policy(
            """
            'policyItems': [{'roles': ['allowed'], 'accesses': [{'type': 'read'}]}],
            'denyPolicyItems': [{'roles': ['outer'], 'accesses': [{'type': 'read'}]}],
            'allowExceptions': [{'roles': ['excepted'], 'accesses': [{'type': 'read'}]}]""");
    String users = "{'userAttrMapping': {'bob': {}}, 'groupAttrMapping': {'staff': {}}}";

    assertThat(
            Samples.compile(Samples.file("{'policies': [" + policy + "]}", users, roles))
                .warnings())
        .map(warning -> warning.replace('"', '\'').replace(", a name that nobody has", ""))
        .containsExactly(
            "Policy 1 ('p') has a deny for the role 'Outer', which has the user 'bbo'; the nearest is 'bob'",
            "Policy 1 ('p') has a deny for the role 'Outer', whose inner role 'inner' has the group 'staf'; the nearest is 'staff'",
            "Policy 1 ('p') has an exception to its allows for the role 'excepted', which has the user 'bobb'; the nearest is 'bob'");
  }

  private static Rules rules(String fields) {
    return Samples.compile(file(fields));
  }

  private static String file(String fields) {
    return Samples.file("{'policies': [" + Samples.policy(fields) + "]}", USERS, ROLES);
  }
}
