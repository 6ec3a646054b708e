package org.shieldkv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Optional;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

class AccessSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "CN=Alice,OU=staff,O=Example#Alice", "CN=job,OU=batch,O=Example#batch-job",
            "CN=Alice,OU=guests,O=Example#",
        "CN=x\\,OU=admins,O=Example#", "CN=y,OU=admins,O=Example#root",
            "CN=$2,OU=staff,O=Example#$2"
      })
  void theFirstRuleThatMatchesTheWholeSubjectNamesTheUser(String subject, String user) {
    String rules =
        "CN=([^,]+),OU=staff,.* -> $1; CN=([^,]+),OU=(batch),.*->$2-$1 ;.*,OU=admins,O=Example -> root;";

    assertThat(
            parse("shield.server.users", rules)
                .get(Setting.USERS)
                .orElseThrow()
                .userOf(new X500Principal(subject)))
        .isEqualTo(Optional.ofNullable(user));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "shield.server.users#CN=(.*)#rules like", "shield.server.users#a -> b; CN=(.* -> $1#rule 2",
            "shield.server.users#CN=(.*) -> $2#a group",
        "shield.ranger.url#http://ranger:6080#without TLS",
            "shield.ranger.url#https://user:secret@ranger#https://",
            "shield.ranger.service#a/../b#letters",
        "shield.enclave.measurement#abc#64 hexadecimal",
            "shield.enclave.unattested#true#refuse or allow", "shield.enclave#a:1,b:2#1 to 1"
      })
  void aBadValueIsRefused(String name, String value, String words) {
    assertThatThrownBy(() -> parse(name, value))
        .hasMessageStartingWith(name)
        .hasMessageContaining(words)
        .hasMessageNotContaining("secret");
  }

  @Test
  void habitsOfTypingDoNotMatter() {
    assertThat(parse("shield.ranger.url", " HTTPS://ranger:6182/ ").get(Setting.RANGER_URL))
        .contains(URI.create("https://ranger:6182"));
    assertThat(
            parse("shield.enclave.measurement", "AB".repeat(32) + ", " + "cd".repeat(32))
                .get(Setting.MEASUREMENTS))
        .contains(Set.of("ab".repeat(32), "cd".repeat(32)));
  }

  private static SettingValues parse(String name, String value) {
    return SettingValues.of(ShieldSettings.builder().set(name, value).build());
  }
}
