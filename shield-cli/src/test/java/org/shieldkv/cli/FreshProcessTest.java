package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In the other tests, an earlier command has already loaded the libraries and set up logging. */
@Timeout(120)
class FreshProcessTest extends CommandTestCase {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete ~/db k",
        "delete ~/proved k --verifiable certs",
        "get ~/proved k --verifiable certs",
        "anchor accept ~/db",
        "verify ~/db",
        "rekey ~/db",
        "decrypt ~/db ~/plain",
        "ycsb load a --db ~/ycsb -p recordcount=10"
      })
  void aCommandNeedsNoneBeforeIt(String command) throws Exception {
    write("key", "ab".repeat(32));
    write("config", "shield.key.file=key\nshield.anchor=./anchor");
    ok("put ~/db k v --config ~/config");
    ok("put ~/proved k v --verifiable certs --config ~/config");
    Path printed = temp.resolve("printed");
    String line = Shield.class.getName() + " " + command + " --config ~/config";

    int code = java(printed, line.replace("~", temp.toString()).split(" ")).waitFor();

    assertThat(Files.readString(printed)).doesNotContain("\tat ", "log4j:");
    assertThat(code).as(Files.readString(printed)).isZero();
  }
}
