package org.shieldkv.ranger.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ranger.Samples;

/** Disabled users and hidden groups. */
class DisabledNamesTest {
  private static final AccessRequest READ = new AccessRequest("s", "a", Access.READ);
  private static final String ALL = "[{'groups': ['public'], 'accesses': [{'type': 'read'}]}]";
  private static final String USERS =
      """
      {'userAttrMapping': {'eve': {}, 'dan': {}, 'Dan': {}},
       'groupAttrMapping': {'staff': {'TEAM': 'red'}, 'ops': {'SL': '2'}, 'Ops': {'SL': '2'}},
       'userGroupMapping': {'eve': ['staff', 'Night'], 'dan': ['ops'], 'Dan': ['Ops']}, %s}""";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'disabledUsers': ['Eve']#public#dan Dan",
        "'disabledUsers': [' eve']#public#dan Dan",
        "'disabledUsers': ['Dan']#public#eve dan",
        "'disabledUsers': ['DAN']#public#eve",
        "'disabledGroups': ['Staff']#staff#",
        "'disabledGroups': ['NIGHT']#Night#",
        "'disabledGroups': ['Ops']#ops', 'Ops#dan",
        "'disabledGroups': ['OPS']#ops', 'Ops#"
      })
  void aNameDisablesWhomItSpellsExactlyOrElseAllThatItCouldMean(
      String disabled, String groups, String readers) {
    Rules rules = rules("'policyItems': " + ALL.replace("public", groups), disabled);

    assertThat(
            String.join(
                " ",
                Stream.of("eve", "dan", "Dan")
                    .filter(user -> rules.decide(user, READ).allowed())
                    .toList()))
        .isEqualTo(readers == null ? "" : readers);
    assertThat(rules.warnings()).isEmpty();
  }

  @Test
  void aDisabledNameThatNobodyHasIsPointedOut() {
    assertThat(
            rules("'policyItems': " + ALL, "'disabledUsers': ['evee'], 'disabledGroups': ['staf']")
                .warnings())
        .containsExactly(
            "The list of users disables the user \"evee\", a name that nobody has; the nearest is \"eve\"",
            "The list of users disables the group \"staf\", a name that nobody has; the nearest is \"staff\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'policyItems': IF#TEAM=red#false",
        "'policyItems': IF#not TEAM=red#false",
        "'policyItems': IF#not TEAM=blue#true",
        "'policyItems': ALL, 'denyPolicyItems': IF#TEAM=red#false",
        "'policyItems': ALL, 'denyPolicyItems': IF#not TEAM=red#false",
        "'policyItems': ALL, 'denyPolicyItems': IF#TEAM=blue#true",
        "'policyItems': ALL, 'allowExceptions': IF#TEAM=red#false",
        "'policyItems': ALL, 'denyPolicyItems': ALL, 'denyExceptions': IF#TEAM=red#false"
      })
  void theAttributesOfAHiddenGroupCountOnlyAgainstItsMembers(
      String fields, String condition, boolean allowed) {
    String item =
        ALL.replace(
            "]}]", "], 'conditions': [{'type': 'attributes', 'values': ['" + condition + "']}]}]");
    Rules rules =
        rules(fields.replace("ALL", ALL).replace("IF", item), "'disabledGroups': ['staff']");

    assertThat(rules.decide("eve", READ).allowed()).isEqualTo(allowed);
    assertThat(rules.explain("eve", READ))
        .contains("It must also be allowed with the attributes of hidden groups: [TEAM=red]")
        .last()
        .asString()
        .startsWith(allowed ? "Allowed" : "Denied");
  }

  private static Rules rules(String fields, String disabled) {
    return Samples.compile(
        Samples.file(
            "{'policies': [" + Samples.policy(fields) + "]}", USERS.formatted(disabled), "{}"));
  }
}
