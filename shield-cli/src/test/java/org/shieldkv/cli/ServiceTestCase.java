package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.cache.KeyCache;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keyring.Argon2Cost;

/** Sets a key service up with the commands that an operator would type. */
abstract class ServiceTestCase extends CommandTestCase {

  @BeforeEach
  final void makeCertificates() throws IOException {
    ok("pki init ~/pki");
    ok("pki issue ~/pki server --server 127.0.0.1");
    for (String name : List.of("admin", "a", "b")) {
      ok("pki issue ~/pki " + name);
    }
    write("server.key", HexFormat.of().formatHex(Entropy.bytes(32)));
    write("cache.passphrase", "correct horse\n");
  }

  final Path serverSettings(String name, String... lines) throws IOException {
    return settings(
        name,
        "server",
        "shield.key.file=server.key\nshield.server.admins=admin\n" + String.join("\n", lines));
  }

  /** Writes settings for "admin", "a" and "b", and has later commands use the administrator's. */
  final void pointAt(int... ports) throws IOException {
    String service =
        "shield.service="
            + String.join(",", IntStream.of(ports).mapToObj(port -> "127.0.0.1:" + port).toList());
    for (String name : List.of("a", "b", "admin")) {
      environment.put("SHIELD_CONFIG", settings(name, name, service).toString());
    }
  }

  /** Writes the settings {@code name}: those of {@code base}, and more lines. */
  final ShieldSettings extend(String name, String base, String... lines) throws IOException {
    return ShieldSettings.load(
        write(name, Files.readString(temp.resolve(base)) + "\n" + String.join("\n", lines)));
  }

  /** The settings "warm": host "a" with a key cache that opens quickly. */
  final ShieldSettings warm(String... lines) throws IOException {
    ShieldSettings settings =
        extend(
            "warm",
            "a",
            "shield.cache.dir=cache\nshield.cache.passphrase.file=cache.passphrase",
            String.join("\n", lines));
    KeyCache.open(settings, Argon2Cost.FOR_TESTS).orElseThrow().close();
    return settings;
  }

  static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  private Path settings(String name, String certificate, String rest) throws IOException {
    return write(
        name,
        "shield.tls.certificate=pki/%1$s.pem\nshield.tls.key.file=pki/%1$s.key\nshield.tls.ca=pki/ca.pem\n%2$s"
            .formatted(certificate, rest));
  }
}
