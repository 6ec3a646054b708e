package org.shieldkv.ranger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.ranger.internal.engine.Rules;
import org.shieldkv.testing.Fuzzer;

/** Any text is refused as a policy file, or gives rules that decide and that deny a stranger. */
@Tag("extended")
class PolicyFuzzTest {

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    String denying =
        Samples.policy(
            "'id': 7, 'isEnabled': true, 'policyPriority': 1, 'isDenyAllElse': true,"
                + " 'denyPolicyItems': [{'users': ['bob'], 'roles': ['r'], 'accesses': [{'type': 'read', 'isAllowed': true}]}],"
                + " 'validitySchedules': [{'startTime': '2020/01/01 00:00:00', 'timeZone': 'UTC', 'recurrences': [{'schedule': {'minute': '0', 'hour': '1-5'}, 'interval': {'hours': 1}}]}]");
    String zoned =
        "{'policies': [], 'serviceConfig': {'ranger.plugin.super.users': 'bob'}, 'securityZones': {'z': {'resources': [{'store': ['s']}]}},"
            + " 'tagPolicies': {'policies': [{'denyPolicyItems': [{'groups': ['g'], 'accesses': [{'type': 'shield:read'}]}]}]}}";
    String users =
        "{'userAttrMapping': {'bob': {'SL': '3'}}, 'groupAttrMapping': {'g': {'D': 'x'}}, 'userGroupMapping': {'bob': ['g']}}";
    String roles =
        "{'rangerRoles': [{'name': 'r', 'users': [{'name': 'bob'}], 'groups': [{'name': 'g'}], 'roles': []}]}";

    new Fuzzer(PolicyFuzzTest.class, scratch)
        .seed(Samples.file(Samples.readableIf("SL > 1")))
        .seed(Samples.file("{'policies': [" + denying + "]}", users, roles))
        .seed(Samples.file(zoned, users, "{}"))
        .run(300_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Rules rules;
    try {
      rules = Rules.compile(SignedBundle.parse(input, "The file").bundle(), null);
    } catch (ShieldException refusal) {
      assertThat(refusal.getMessage().chars()).noneMatch(Character::isISOControl);
      return;
    }
    AccessRequest request = new AccessRequest("s", "a", Access.READ);
    assertThat(rules.explain("bob", request)).isNotEmpty();
    assertThat(rules.warnings()).hasSizeLessThanOrEqualTo(100);
    if (rules.refusalOf("stranger").isPresent()) {
      assertThat(rules.decide("stranger", request).allowed()).isFalse();
    }
  }
}
