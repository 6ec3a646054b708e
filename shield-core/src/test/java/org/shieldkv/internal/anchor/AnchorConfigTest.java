package org.shieldkv.internal.anchor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

class AnchorConfigTest {
  private static AnchorConfig of(String settings) {
    ShieldSettings.Builder builder = ShieldSettings.builder();
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      builder.set("shield." + parts[0], parts[1]);
    }
    return AnchorConfig.of(builder.build());
  }

  @ParameterizedTest
  @CsvSource({
    "anchor=file:///var/a, file:///var/a",
    "anchor=FILE:/var/a, file:///var/a",
    "anchor=/var/a, file:///var/a",
    "anchor=Service service=keys, service",
    "anchor=ZK://zk/shield, zk://zk:2181/shield",
    "anchor=tpm:///var/a anchor.mode=Periodic, tpm:///var/a"
  })
  void locationsAreReadAsPeopleWriteThem(String settings, String location) {
    assertThat(of(settings).location().orElseThrow()).hasToString(location);
  }

  @ParameterizedTest
  @CsvSource({
    "anchor=off, must be file",
    "anchor=file://host/a, must be file",
    "anchor=hdfs://prod/a, must be file",
    "anchor=service, needs shield.service",
    "anchor=tpm:///a, periodic",
    "anchor=tpm:///a anchor.tpm.index=0x01c00002, owner's NV indexes",
    "anchor.mode=periodic, without shield.anchor",
    "anchor.name=orders, without shield.anchor",
    "anchor=/a anchor.window=1s, without shield.anchor.mode=periodic",
    "anchor=/a anchor.mode=periodic anchor.window=2h, from 10ms to 1h",
    "anchor=/a anchor.password.file=/p, no effect",
    "anchor=/a salvage=true, salvage without",
    "anchor=/a plaintext=read, cannot be kept fresh",
    "anchor=/a trusted.dir=/t trusted.logs=plain, unencrypted logs",
    "trusted.logs=plain, without shield.trusted.dir",
    "trusted.dir=/t storage.logs=/l, remove shield.storage.logs"
  })
  void whatWouldProtectLessThanItSeemsIsRefused(String settings, String words) {
    assertRefused(Reason.SETTINGS, () -> of(settings)).hasMessageContaining(words);
  }

  @Test
  void onlyASharedAnchorNeedsAName() {
    assertThat(of("anchor=/a").nameOf(Optional.empty())).isEmpty();
    assertThat(of("anchor=zk://zk/a anchor.name=set").nameOf(Optional.empty())).isEqualTo("set");
    assertThat(of("anchor=zk://zk/a anchor.name=set").nameOf(Optional.of(" given ")))
        .isEqualTo("given");
    assertRefused(Reason.SETTINGS, () -> of("anchor=zk://zk/a").nameOf(Optional.empty()));
    assertRefused(Reason.ARGUMENT, () -> of("anchor=/a").nameOf(Optional.of("")));
  }
}
