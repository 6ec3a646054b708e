package org.shieldkv.ranger.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ranger.Samples;

/**
 * What a server does with a bundle that has a mistake. Another policy lets everybody read and fetch
 * keys.
 */
class MistakesTest {
  private static final String OPEN =
      """
      {'resources': {'store': {'values': ['*']}, 'label': {'values': ['*']}},
       'additionalResources': [{'store': {'values': ['*']}, 'keys': {'values': ['*']}}],
       'policyItems': [{'groups': ['public'], 'accesses': [{'type': 'read'}, {'type': 'key'}]}]}""";
  private static final AccessRequest READ = new AccessRequest("s", "a", Access.READ);
  private static final String DENY_BOB =
      "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': '_ALL'}]}]";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'policyItems': [{'users': ['bob'], 'accesses': [{'type': 'reed'}]}]#",
        "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'reed'}]}]#bob:a",
        "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'read'}], 'conditions': [{'type': 'attributes', 'values': ['SL<']}]}]#bob:a",
        "'denyPolicyItems': [{'roles': ['gone'], 'accesses': [{'type': 'read'}]}]#alice:a bob:a",
        "'denyPolicyItems': [{'roles': ['gone'], 'accesses': [{'type': 'write'}]}]#",
        "DENY, 'validitySchedules': [{'endTime': '2020-01-01'}]#bob:a",
        "DENY, 'denyExceptions': [{'users': ['bob'], 'accesses': [{'type': 'read'}], 'conditions': [{'type': 'js'}]}]#bob:a",
        "DENY, 'additionalResources': [{'store': {'values': ['s']}, 'label': {'values': ['b ']}}]#bob:a bob:b",
        "DENY, 'additionalResources': [{'store': {'values': ['other']}, 'label': {'values': ['{X}']}}]#bob:a",
        "DENY, 'additionalResources': [{'store': {'values': ['s']}, 'lable': {'values': ['b']}}]#bob:a bob:b bob:keys",
        "'denyItems': [{'users': ['bob']}]#alice:a bob:a",
        "'isAuditEnabled': [1]#alice:a bob:a"
      })
  void aMistakeDeniesWhatItCouldHaveMeantAndNoMore(String fields, String denied) {
    Rules rules =
        Samples.compileAsServer(
            Samples.file(OPEN + "," + Samples.policy(fields.replace("DENY", DENY_BOB))));

    assertThat(rules.mistakes()).hasSize(1);
    assertThat(denials(rules)).isEqualTo(denied == null ? "" : denied);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'securityZones': {'z': {'resources': [{'store': ['s'], 'label': ['b']}]}}#alice:b bob:b",
        "'securityZones': {'z': {'resources': [{'store': ['other']}]}}#",
        "'tagPolicies': {'policies': [{'policyItems': [{'users': ['bob'], 'accesses': [{'type': 'shield:read'}]}]}]}#",
        "'tagPolicies': {'policies': [{'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'hive:select'}, {'type': 'shield:read'}]}]}]}#bob:a bob:b"
      })
  void zonesAndTagPoliciesDenyWhereTheyCouldApply(String field, String denied) {
    Rules rules =
        Samples.compileAsServer(
            Samples.file("{%s, 'policies': [%s]}".formatted(field, OPEN), Samples.USERS, "{}"));

    assertThat(rules.mistakes()).hasSize(1);
    assertThat(denials(rules)).isEqualTo(denied == null ? "" : denied);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'userAttrMapping': {'alice': {}, 'bob': {'SL': [1]}}",
        "'userAttrMapping': {'alice': {}, 'bob': '{SL=1'}",
        "'userAttrMapping': {'alice': {}, 'bob': {}}, 'userGroupMapping': {'Bob': 'staff'}",
        "'userAttrMapping': {'alice': {}, 'bob': {}}, 'userGroupMapping': {'bob': ['g']}, 'groupAttrMapping': {'g': {'SL': {}}}"
      })
  void aMistakeInAnAccountShutsOutThatUserAlone(String users) {
    Rules rules =
        Samples.compileAsServer(
            Samples.file("{'policies': [" + OPEN + "]}", "{" + users + "}", "{}"));

    assertThat(rules.mistakes()).hasSize(1);
    assertThat(denials(rules)).isEqualTo("bob:a bob:b bob:keys");
    assertThat(rules.refusalOf("bob")).get().asString().contains("policy check");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'accesses': [{'type': 'write'}, {'type': 'read', 'isAllowed': false}]",
        "'accesses': [{'type': 'write'}, {'type': 'read', 'isAllowed': 'False'}]",
        "'accesses': [{'type': 'write'}, {'type': 'read', 'isAllowed': 0}]",
        "'accesses': [{'type': 'read', 'isAllowed': false}], 'delegateAdmin': true",
        "'accesses': [{'type': 'key'}], 'delegateAdmin': true"
      })
  void anAccessThatRangerWouldSkipIsAMistakeWhereItTakesAccessAway(String accesses) {
    for (String list : List.of("denyPolicyItems", "allowExceptions")) {
      Rules rules = readableBut("'%s': [{'users': ['bob'], %s}]".formatted(list, accesses));

      assertThat(rules.mistakes()).singleElement().asString().contains(list, "for every access");
      assertThat(rules.decide("bob", READ).allowed()).isFalse();
      assertThat(rules.decide("alice", READ).allowed()).isTrue();
    }
  }

  @Test
  void aDenyOfNothingButEditingThePolicyIsNoMistake() {
    Rules rules = readableBut("'denyPolicyItems': [{'users': ['bob'], 'delegateAdmin': true}]");

    assertThat(rules.mistakes()).isEmpty();
    assertThat(rules.decide("bob", READ).allowed()).isTrue();
  }

  @Test
  void anAllowOfEveryAccessButOneIsAMistakeSinceRangerWouldAllowThatToo() {
    Rules rules =
        Samples.compileAsServer(
            Samples.file(
                Samples.policy(
                    "'policyItems': [{'users': ['bob'], 'accesses': [{'type': '_ALL'}, {'type': 'read', 'isAllowed': false}]}]")));

    assertThat(rules.mistakes()).hasSize(1);
    assertThat(rules.decide("bob", READ).allowed()).isFalse();
  }

  @Test
  void aMistakeInARoleCountsOnlyWhereTheRoleIsNamed() {
    String roles =
        "{'rangerRoles': [{'name': 'inner', 'isEnabled': false}, {'name': 'outer', 'roles': [{'name': 'inner'}]}]}";
    String deny =
        Samples.policy("'denyPolicyItems': [{'roles': ['outer'], 'accesses': [{'type': 'read'}]}]");

    assertThat(
            denials(
                Samples.compileAsServer(
                    Samples.file("{'policies': [" + OPEN + "]}", Samples.USERS, roles))))
        .isEmpty();
    assertThat(
            denials(
                Samples.compileAsServer(
                    Samples.file(
                        "{'policies': [%s, %s]}".formatted(OPEN, deny), Samples.USERS, roles))))
        .isEqualTo("alice:a bob:a");
  }

  private static Rules readableBut(String fields) {
    return Samples.compileAsServer(
        Samples.file(
            Samples.policy(
                "'policyItems': [{'groups': ['public'], 'accesses': [{'type': 'read'}]}], "
                    + fields)));
  }

  private static String denials(Rules rules) {
    return String.join(
        " ",
        Stream.of("alice:a", "alice:b", "alice:keys", "bob:a", "bob:b", "bob:keys")
            .filter(
                question -> {
                  String[] parts = question.split(":", -1);
                  AccessRequest request =
                      parts[1].equals("keys")
                          ? new AccessRequest("s", "read", Access.KEY)
                          : new AccessRequest("s", parts[1], Access.READ);
                  return !rules.decide(parts[0], request).allowed();
                })
            .toList());
  }
}
