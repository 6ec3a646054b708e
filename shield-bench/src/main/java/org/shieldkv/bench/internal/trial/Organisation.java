package org.shieldkv.bench.internal.trial;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.store.StoreCalls;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.server.CertificateAuthority;

/**
 * Users and labels for a benchmark. Each label has a policy and a condition of its own, which every
 * user meets.
 */
public final class Organisation {
  private static final String POLICY =
      """
      {"name": "%1$s", "resources": {"store": {"values": ["*"]}, "label": {"values": ["%1$s"]}},
       "policyItems": [{"groups": ["public"], "accesses": [{"type": "read"}, {"type": "write"}, {"type": "admin"}],
         "conditions": [{"type": "attributes", "values": ["ID=%2$s or (SL>=%3$s and OP=Read)"]}]}]}
      """;
  private static final String USER =
      "\"%1$s\": {\"ID\": \"%1$s\", \"SL\": \"9\", \"OP\": \"Read,Write\"}";

  private final List<String> labels;
  private final int users;

  public Organisation(int labels, int users) {
    this.labels = IntStream.range(0, labels).mapToObj(number -> "label-" + number).toList();
    this.users = users;
  }

  public static String user(int number) {
    return "user-" + number;
  }

  public String labelOf(byte[] key) {
    return labels.get(Math.floorMod(Arrays.hashCode(key), labels.size()));
  }

  public void createLabels(StoreCalls calls) {
    for (List<String> some :
        com.google.common.collect.Lists.partition(labels, StoreLimits.MAX_ITEMS)) {
      calls.changeLabels(
          ChangeLabelsRequest.newBuilder()
              .setCreate(ChangeLabelsRequest.Create.newBuilder().addAllLabels(some))
              .build());
    }
  }

  /**
   * Makes a certificate and signed policies in {@code folder}, and returns settings that serve both
   * a server there and its client, as the first user.
   */
  public Properties settingsIn(Path folder) {
    CertificateAuthority authority = CertificateAuthority.create(folder.resolve("pki"));
    CertificateAuthority.Issued issued =
        authority.issue(user(0), List.of("127.0.0.1"), Duration.ofDays(30));
    Properties settings = new Properties();
    Map.of(
            "shield.tls.certificate", issued.certificate(),
            "shield.tls.key.file", issued.key(),
            "shield.tls.ca", authority.certificate(),
            "shield.policy.signers", issued.certificate(),
            "shield.policy.file", folder.resolve("policies.json"),
            "shield.server.dir", folder,
            "shield.anchor", folder.resolve("anchor"))
        .forEach((name, path) -> settings.setProperty(name, path.toString()));
    // Hashing the file is no part of a request, and stopped processes would poll too often.
    settings.setProperty("shield.policy.poll", "1h");
    PolicyFile.parse(toJson())
        .signedBy(ShieldSettings.of(settings))
        .write(folder.resolve("policies.json"));
    return settings;
  }

  private String toJson() {
    return "{\"format\": 1, \"service\": \"shield\", \"policies\": {\"policies\": [%s]}, \"users\": {\"userAttrMapping\": {%s}}}"
        .formatted(
            IntStream.range(0, labels.size())
                .mapToObj(i -> POLICY.formatted(labels.get(i), user(i % users), i % 10))
                .collect(joining(",")),
            IntStream.range(0, users).mapToObj(i -> USER.formatted(user(i))).collect(joining(",")));
  }
}
