package org.shieldkv.ranger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.engine.Rules;

/** Policy files for tests, written with single quotes. */
public final class Samples {
  public static final String USERS =
      "{'userAttrMapping': {'alice': {'SL': '1'}, 'bob': {'SL': '3'}}}";

  private Samples() {}

  /** A policy on the label "a" of every store, with these further fields. */
  public static String policy(String fields) {
    return "{'name': 'p', 'resources': {'store': {'values': ['*']}, 'label': {'values': ['a']}}, "
        + fields
        + "}";
  }

  public static String readableIf(String condition) {
    return policy(
        "'policyItems': [{'groups': ['public'], 'accesses': [{'type': 'read'}], 'conditions': [{'type': 'attributes', 'values': ['"
            + condition
            + "']}]}]");
  }

  public static String file(String policies, String users, String roles) {
    return "{'format': 1, 'service': 'shield', 'policies': %s, 'users': %s, 'roles': %s}"
        .formatted(policies, users, roles)
        .replace('\'', '"');
  }

  public static String file(String policy) {
    return file("{'policies': [" + policy + "]}", USERS, "{}");
  }

  /** Fails for a mistake, as signing does. */
  public static Rules compile(String file) {
    return compileAsServer(file).requireNoMistakes();
  }

  public static Rules compileAsServer(String file) {
    return Rules.compile(SignedBundle.parse(file.getBytes(UTF_8), "The file").bundle(), null);
  }

  /** Makes a key and a certificate in {@code folder}, and returns settings that sign with them. */
  public static ShieldSettings administrator(Path folder, String name, String algorithm)
      throws Exception {
    Path key = folder.resolve(name + ".key");
    Path certificate = folder.resolve(name + ".pem");
    List<String> command =
        new ArrayList<>(
            List.of(
                "openssl",
                "req",
                "-x509",
                "-nodes",
                "-subj",
                "/CN=" + name,
                "-keyout",
                key.toString(),
                "-out",
                certificate.toString(),
                "-newkey",
                algorithm));
    if (algorithm.equals("ec")) {
      command.addAll(List.of("-pkeyopt", "ec_paramgen_curve:P-256"));
    }
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return ShieldSettings.builder().tls(certificate, key, certificate).build();
  }
}
