package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Exit;

class AnchorCommandsTest extends CommandTestCase {
  private void anchor() throws IOException {
    Files.writeString(
        temp.resolve("config"), "Shield.Anchor = ./anchor \r\n", StandardOpenOption.APPEND);
  }

  @Test
  void aDatabaseIsAdoptedAndARestoreIsCaughtAndThenAccepted() throws IOException {
    useKeyring("config");
    ok("put ~/db balance 100");
    assertThat(ok("anchor status ~/db")).contains("agree with each other");
    anchor();
    shield(Exit.ROLLBACK, "get ~/db balance");
    assertThat(errors).contains("no record named", "shield anchor accept");
    assertThat(ok("anchor accept ~/db")).contains("Epoch:     1, closed", "Accepted");
    Map<Path, String> backup = snapshot();
    ok("put ~/db balance 0");
    assertThat(ok("anchor status ~/db")).contains("Epoch:     2, closed", "are the newest");
    ok("verify ~/db");
    shield(Exit.ROLLBACK, "verify ~/db --anchor-name another");

    Files.move(temp.resolve("db"), temp.resolve("newest"));
    Files.createDirectory(temp.resolve("db"));
    for (Map.Entry<Path, String> file : backup.entrySet()) {
      if (file.getKey().startsWith(temp.resolve("db"))) {
        Files.write(file.getKey(), HexFormat.of().parseHex(file.getValue()));
      }
    }
    for (String command :
        List.of("anchor status ~/db", "get ~/db balance", "scan ~/db", "put ~/db a b")) {
      refused(Exit.ROLLBACK, command, "expected CURRENT naming", "but found CURRENT naming");
    }

    ok("anchor accept ~/db --reason restored");
    assertThat(ok("get ~/db balance")).isEqualTo("100");
    ok("verify ~/db");
    assertThat(Files.readAllLines(temp.resolve("anchor/audit.log")).get(1))
        .contains("restored", "but found");
  }

  @Test
  void aNameFollowsADatabaseThatMovesUntilItIsReleased() throws IOException {
    useKeyring("config");
    anchor();
    ok("put ~/db a b --anchor-name orders");
    Files.move(temp.resolve("db"), temp.resolve("moved"));

    assertThat(ok("get ~/moved a --anchor-name orders")).isEqualTo("b");
    refused(Exit.ROLLBACK, "put ~/db a c --anchor-name orders", "found no database");
    refused(Exit.ROLLBACK, "get ~/db a --anchor-name orders", "found no database");
    refused(Exit.NOT_FOUND, "anchor release ~/db", "no such record");
    refused(Exit.NOT_FOUND, "anchor status ~/db", "no database");

    ok("anchor release ~/db --anchor-name orders");
    ok("put ~/db a c --anchor-name orders");
  }
}
