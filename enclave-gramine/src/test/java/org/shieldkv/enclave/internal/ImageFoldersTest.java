package org.shieldkv.enclave.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a build for SGX refuses before it runs any tool of Gramine. */
class ImageFoldersTest {
  private static final Path JDK = Path.of(System.getProperty("java.home"));

  @TempDir Path temp;

  @BeforeEach
  void link() throws IOException {
    Files.createSymbolicLink(
        temp.resolve("to-sealed"), Files.createDirectory(temp.resolve("sealed")));
    Files.createSymbolicLink(temp.resolve("to-data"), Files.createDirectory(temp.resolve("data")));
    Files.createSymbolicLink(temp.resolve("data/out"), Files.createDirectory(temp.resolve("out")));
    Files.createSymbolicLink(temp.resolve("to-jdk"), JDK);
  }

  /** JUnit warns of a link that leaves its folder. */
  @AfterEach
  void unlink() throws IOException {
    Files.delete(temp.resolve("to-jdk"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "server.dir=sealed | image | no recovery export would save it",
        "server.dir=data/../sealed/store | image | no recovery export would save it",
        "server.dir=to-sealed/store | image | no recovery export would save it",
        "server.index=mvstore server.values=sealed/logs | image | shield.server.values cannot lie",
        "server.audit.file=sealed/audit | image | shield.server.audit.file cannot lie",
        "policy.file=sealed/root.key | image | shield.policy.file cannot lie",
        "server.sealed=data/s tls.key.file=data/s/tls.key | image | is replaced by a restore",
        "server.dir=JDK/.. | image | The JDK",
        "server.dir=to-jdk | image | The JDK",
        "server.index=mvstore server.values=JDK/lib/logs | image | The JDK",
        "policy.file=JDK/conf/net.properties | image | The JDK",
        "server.dir=data | data/image | The image",
        "server.dir=data | to-data/image | The image",
        "server.dir=data | data/out/image | The image",
        "server.dir=image/lib | image | The image",
        "server.audit.file=image/conf/jvm.options | image | The image",
        "server.dir=/shield-enclave/conf | image | The enclave's own",
        "server.dir=/scratch | image | The enclave's own"
      })
  void foldersThatOverlapAreRefused(String lines, String image, String words) throws IOException {
    Image.Recipe recipe = new Image.Recipe(settings(lines), List.of(), true, 2, null);

    assertThatThrownBy(() -> new Image(temp.resolve(image)).build(recipe))
        .hasMessageContaining(words);
    assertThat(temp.resolve(image)).doesNotExist();
  }

  @Test
  void namesThatOnlyStartAlikeAreApart() throws IOException {
    ImageSettings settings = new ImageSettings(settings("server.dir=sealed-data"), true);

    settings.requireApartFrom("The image in", temp.resolve("sealed-data-image"));
    settings.requireApartFrom("The JDK in", JDK);
    assertThat(settings.folders).contains(temp.resolve("sealed-data"));
  }

  private Path settings(String changes) throws IOException {
    String usual =
        "server.roles=store server.dir=data server.sealed=sealed server.admins=ada anchor=service"
            + " service=localhost tls.key.file=sealed/tls.key ";
    Map<String, String> lines = new LinkedHashMap<>();
    for (String line : (usual + changes).split(" ", -1)) {
      lines.put(line.replaceAll("=.*", ""), "shield." + line.replace("JDK", JDK.toString()));
    }
    return Files.write(temp.resolve("server.properties"), lines.values());
  }
}
