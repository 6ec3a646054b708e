package org.shieldkv.ranger.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ShieldException;
import org.shieldkv.ranger.Samples;

class RulesTest {
  private static final AccessRequest READ = new AccessRequest("s", "a", Access.READ);
  private static final String ALLOW =
      "'policyItems': [{'groups': ['public'], 'accesses': [{'type': 'read'}]}]";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "'conditions': [{'type': '_expression', 'values': ['USER.SL >= 2']}]#of the type \"_expression\"",
        "'conditions': [{'type': 'attributes', 'values': []}]#at character 1",
        "'conditions': [{'type': 'attributes', 'values': ['SL>=2', 'SL>=']}]#at character 5",
        "'denyExceptions': [{'users': ['bob'], 'accesses': [{'type': 'read'}], 'conditions': [{'type': 'js', 'values': ['x']}]}]#in denyExceptions",
        "'denyPolicyItem': [{'users': ['bob']}]#\"denyPolicyItem\"",
        "'denyPolicyItems': [{'user': ['bob'], 'accesses': [{'type': 'read'}]}]#\"user\"",
        "'denyPolicyItems': [{'accesses': [{'type': 'read'}]}]#for nobody",
        "'denyPolicyItems': [{'users': ['bob']}]#without an access",
        "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'read', 'isAllowed': false}]}]#without an access",
        "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'key'}]}]#without an access",
        "'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'read'}, {'type': 'select'}]}]#an access other than",
        "'denyPolicyItems': [{'roles': ['gone'], 'accesses': [{'type': 'read'}]}]#unknown role gone",
        "'denyPolicyItems': {'users': ['bob']}#must have a list",
        "'validitySchedules': [{'endTime': '2020-01-01'}]#a time like",
        "'validitySchedules': [{'endTime': '2020/01/01 00:00:00', 'timeZone': 'Mars'}]#time zone",
        "'validitySchedules': [{'recurrences': [{'interval': {}}]}]#\"recurrences\"",
        "'additionalResources': [{'store': {'values': ['*']}, 'label': {'values': []}}]#no value",
        "'additionalResources': [{'store': {'values': ['*']}, 'label': {'values': ['${{USER.ID}}']}}]#expression",
        "'additionalResources': [{'store': {'values': ['*']}, 'label': {'values': ['b ']}}]#spaces",
        "'additionalResources': [{'store': {'values': ['*']}}]#store and label",
        "'policyType': 2#not an access policy",
        "'zoneName': 'z'#security zone"
      })
  void aPolicyThatRangerWouldReadTooGenerouslyIsRefused(String field, String words) {
    assertThatThrownBy(() -> Samples.compile(Samples.file(Samples.policy(ALLOW + "," + field))))
        .isInstanceOf(ShieldException.class)
        .hasMessageStartingWith("Policy 1 (\"p\")")
        .hasMessageContaining(words);

    Rules rules = Samples.compileAsServer(Samples.file(Samples.policy(ALLOW + "," + field)));
    assertThat(rules.mistakes()).first().asString().contains(words, "Until it is mended");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "{'securityZones': {'z': {}}}#security zones",
        "{'policyDeltas': [{}]}#policyDeltas",
        "{'serviceDef': {'name': 'hbase'}}#another type",
        "{'tagPolicies': {'policies': [{'denyPolicyItems': [{'accesses': [{'type': 'shield:read'}]}]}]}}#tag policies",
        "{'policies': [], 'policies': []}#a field twice"
      })
  void aServiceThatUsesWhatIsNotSupportedIsRefused(String policies, String words) {
    assertThatThrownBy(() -> Samples.compile(Samples.file(policies, "{}", "{}")))
        .hasMessageContaining(words);
  }

  @Test
  void aRoleThatTheEngineWouldMisreadIsRefused() {
    Map.of(
            "'isEnabled': false",
            "is disabled",
            "'roles': [{'name': 'typo'}]",
            "unknown role typo",
            "'users': ['bob']",
            "members like")
        .forEach(
            (field, words) ->
                assertThatThrownBy(
                        () ->
                            Samples.compile(
                                Samples.file(
                                    "{}", "{}", "{'rangerRoles': [{'name': 'r', " + field + "}]}")))
                    .hasMessageContaining(words));
  }

  @Test
  void theDefinitionThatAdminSendsCannotTurnDeniesOrConditionsOff() {
    String definition =
        "{'name': 'shield', 'options': {'enableDenyAndExceptionsInPolicies': 'false'}, 'policyConditions': [{'name': 'attributes', 'evaluator': 'no.such.Class'}]}";
    String deny =
        Samples.policy("'denyPolicyItems': [{'users': ['bob'], 'accesses': [{'type': 'read'}]}]");
    Rules rules =
        Samples.compile(
            Samples.file(
                "{'serviceDef': %s, 'policies': [%s, %s]}"
                    .formatted(definition, Samples.readableIf("SL>=2"), deny),
                Samples.USERS,
                "{}"));

    assertThat(rules.decide("alice", READ).allowed()).isFalse();
    assertThat(rules.decide("bob", READ))
        .extracting(AccessDecision::allowed, AccessDecision::policy)
        .containsExactly(false, 2L);
  }

  @Test
  void publicMeansRangersUsersAndRightsOnLabelsGiveNoKeys() {
    Rules rules =
        Samples.compile(
            Samples.file(
                Samples.policy(
                        "'policyItems': [{'groups': ['public'], 'accesses': [{'type': '_ALL'}]}]")
                    .replace("['a']", "['*']")));

    assertThat(rules.decide("alice", READ).allowed()).isTrue();
    assertThat(rules.decide("mallory", READ).allowed()).isFalse();
    assertThat(rules.decide("alic\u0435", READ).allowed()).isFalse();
    assertThat(rules.decide("alice", new AccessRequest("s", "read", Access.KEY)).allowed())
        .isFalse();
  }

  @Test
  void aPolicyEndsWithItsSchedule() throws Exception {
    Instant end = Instant.now().plusSeconds(3);
    String time =
        DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm:ss", Locale.ROOT)
            .withZone(ZoneOffset.UTC)
            .format(end);
    Rules rules =
        Samples.compile(
            Samples.file(
                Samples.policy(
                    ALLOW
                        + ", 'validitySchedules': [{'endTime': '"
                        + time
                        + "', 'timeZone': 'UTC'}]")));

    boolean allowed = rules.decide("bob", READ).allowed();
    assertThat(allowed || Instant.now().isAfter(end.minusSeconds(1))).isTrue();
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis()) + 10);
    assertThat(rules.decide("bob", READ).allowed()).isFalse();
  }

  @Test
  void auditFiltersOfTheServiceApply() {
    String filter =
        "'serviceConfig': {'ranger.plugin.audit.filters': '[{`accessResult`: `ALLOWED`, `isAudited`: false}]'}";
    Rules rules =
        Samples.compile(
            Samples.file(
                    "{%s, 'policies': [%s]}".formatted(filter, Samples.readableIf("SL>=2")),
                    Samples.USERS,
                    "{}")
                .replace('`', '\''));

    assertThat(rules.decide("bob", READ).audited()).isFalse();
    assertThat(rules.decide("alice", READ).audited()).isTrue();
  }

  @Test
  void anExplanationNamesWhatBearsOnTheDecision() {
    Rules rules = Samples.compile(Samples.file(Samples.readableIf("SL>=2")));

    assertThat(rules.explain("alice", READ))
        .containsExactly(
            "User alice: groups [], roles [], attributes [SL=1]",
            "Policy 1 (\"p\")",
            "  allow: is for this user; SL>=2 is false",
            "Denied: no policy allows it");
    assertThat(rules.explain("bob", READ)).endsWith("Allowed: by policy 1 (\"p\")");
    assertThat(rules.explain("bob", new AccessRequest("s", "b", Access.READ))).hasSize(2);
  }
}
