package org.shieldkv.ranger.internal.enforcement;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.pki.ApprovalQuorum;
import org.shieldkv.internal.pki.ApprovalSigner;
import org.shieldkv.internal.pki.QuorumConfig;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.ranger.Samples;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;

/** A server's policies from a signed file, on a clock of the test's. */
@Timeout(120)
class PoliciesTest {
  @TempDir static Path keys;
  private static ShieldSettings ada;
  private static ShieldSettings ben;
  private static ShieldSettings cy;
  private static ShieldSettings outsider;

  @TempDir Path temp;
  private Path file;
  private ShieldSettings.Builder settings;
  private Policies policies;
  private volatile Duration skew = Duration.ZERO;
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final Memory memory = new Memory();

  private static final class Memory implements PolicyStorage {
    volatile Confirmation confirmation;
    volatile byte[] bundle;
    volatile boolean full;

    @Override
    public Optional<Confirmation> confirmation() {
      return Optional.ofNullable(confirmation);
    }

    @Override
    public byte[] bundle() {
      return bundle;
    }

    @Override
    public void keep(Confirmation next, byte[] content) {
      keep(next);
      bundle = content;
    }

    @Override
    public void keep(Confirmation next) {
      if (full) {
        throw new ShieldException(Reason.IO, "The disk is full");
      }
      confirmation = next;
    }
  }

  @BeforeAll
  static void makeAdministrators() throws Exception {
    ada = Samples.administrator(keys, "ada", "ec");
    ben = Samples.administrator(keys, "ben", "rsa:2048");
    cy = Samples.administrator(keys, "cy", "ed25519");
    outsider = Samples.administrator(keys, "outsider", "ec");
    for (String name : List.of("ada", "ben", "cy", "ada")) {
      Files.write(
          keys.resolve("signers.pem"),
          Files.readAllBytes(keys.resolve(name + ".pem")),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
  }

  @BeforeEach
  void configure() {
    file = temp.resolve("policies.json");
    settings =
        ShieldSettings.builder()
            .set("shield.policy.file", file.toString())
            .set("shield.policy.signers", keys.resolve("signers.pem").toString())
            .set("shield.policy.poll", "10ms");
  }

  @AfterEach
  void stop() {
    if (policies != null) {
      policies.close();
    }
  }

  @Test
  void itTakesTwoOfThreeAdministrators() {
    PolicyFile draft = PolicyFile.parse(Samples.file(Samples.readableIf("SL>=2")));
    for (PolicyFile few :
        List.of(draft, draft.signedBy(ada).signedBy(ada), draft.signedBy(ada).signedBy(outsider))) {
      few.write(file);
      assertThatThrownBy(this::start).hasMessageEndingWith("and needs 2");
    }

    draft.signedBy(ben).signedBy(cy).write(file);
    start();
    assertThat(reads("bob")).isTrue();
    settings.set("shield.policy.quorum", "4");
    assertThatThrownBy(this::start).hasMessageContaining("only 3 different keys");
  }

  @Test
  void anEditorKeepsTheSignaturesAndAnEditDoesNot() throws Exception {
    signed("SL>=2").write(file);
    String text = Files.readString(file);
    for (byte[] saved :
        List.of(
            ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_8),
            text.replace("  ", "\t").getBytes(UTF_16))) {
      Files.write(file, saved);
      assertThat(
              SignedBundle.read(file)
                  .approvedBy(new ApprovalQuorum(QuorumConfig.of(settings.build()), ""), ""))
          .containsExactly("CN=ada", "CN=ben");
    }

    String edited = text.replace("SL>=2", "SL>=0");
    String digest =
        HexFormat.of()
            .formatHex(
                Json.digest(SignedBundle.parse(edited.getBytes(UTF_8), "").bundle().toJson()));
    for (String forged :
        List.of(edited, edited.replaceAll("(\"digest\" : \")\\w+", "$1" + digest))) {
      Files.writeString(file, forged);
      assertThatThrownBy(this::start).hasMessageContaining("by 0 of those");
    }
  }

  @Test
  void anOlderFileIsRefusedAlsoAfterARestart() throws Exception {
    PolicyFile generous = signed("SL>=1");
    generous.write(file);
    start();
    signed("SL>=2").write(file);
    await("accepted");
    assertThat(reads("alice")).isFalse();

    generous.write(file);
    await("raise shield.policy.epoch");
    assertThat(policies.areHealthy()).isFalse();
    start();
    assertThat(reads("alice")).isFalse();
    assertThat(reads("bob")).isTrue();

    settings.set("shield.policy.epoch", "1");
    start();
    assertThat(reads("alice")).isTrue();
    settings.set("shield.policy.epoch", "0");
    assertThatThrownBy(this::start).hasMessageContaining("cannot be lowered");
  }

  @Test
  void pastTheAgeLimitNothingIsAllowedUntilTheFileIsRenewed() throws Exception {
    settings.set("shield.policy.max.age", "1d");
    signed("SL>=2").write(file);
    start();

    skew = Duration.ofHours(25);
    assertThatThrownBy(() -> reads("bob")).hasMessageContaining("past shield.policy.max.age");
    start();
    assertThatThrownBy(() -> reads("bob")).hasMessageContaining("past shield.policy.max.age");

    SignedBundle renewed = new SignedBundle(SignedBundle.read(file).bundle(), List.of());
    for (ShieldSettings signer : List.of(ada, ben)) {
      renewed = renewed.signedBy(new ApprovalSigner(signer), Instant.now().plus(skew));
    }
    Files.write(file, renewed.toBytes());
    start();
    assertThat(reads("bob")).isTrue();
  }

  @Test
  void aFileFromTheFutureOrOfAnotherServiceIsRefused() {
    signed("SL>=2").write(file);
    skew = Duration.ofHours(-2);
    assertThatThrownBy(this::start).hasMessageContaining("in the future");
    settings.set("shield.ranger.service", "other");
    assertThatThrownBy(this::start).hasMessageContaining("is for the service shield");
  }

  @Test
  void whatCannotBeStoredDoesNotTakeEffect() throws Exception {
    signed("SL>=2").write(file);
    start();

    memory.full = true;
    signed("SL>=1").write(file);
    await("The disk is full");
    assertThat(reads("alice")).isFalse();
    memory.full = false;
    await("accepted");
    assertThat(reads("alice")).isTrue();
  }

  @Test
  void aSignedMistakeComesIntoForceAndIsReportedAgainAfterARestart() throws Exception {
    signed("SL>=2").write(file);
    start();
    SignedBundle typo =
        SignedBundle.parse(Samples.file(Samples.readableIf("SL>=")).getBytes(UTF_8), "");
    for (ShieldSettings signer : List.of(ada, ben)) {
      typo = typo.signedBy(new ApprovalSigner(signer), Instant.now());
    }
    Files.move(
        Files.write(temp.resolve("next"), typo.toBytes()), file, StandardCopyOption.ATOMIC_MOVE);

    await("accepted");
    assertThat(reads("bob")).isFalse();
    Files.delete(file);
    start();
    assertThat(reads("bob")).isFalse();
    assertThat(policies.mistakes()).isEqualTo(1);
  }

  @Test
  void theTimeLeftRunsDownToZero() {
    settings.set("shield.policy.max.age", "1d");
    signed("SL>=2").write(file);
    start();

    skew = Duration.ofHours(23);
    assertThat(policies.timeLeft()).isBetween(Duration.ofMinutes(55), Duration.ofHours(1));
    skew = Duration.ofHours(25);
    assertThat(policies.timeLeft()).isZero();
  }

  @Test
  void aMistakeCannotBeSigned() {
    assertThatThrownBy(() -> signed("SL>>2")).hasMessageContaining("at character 4");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\ufeffxasecure.audit.destination.file = true \r\nxasecure.audit.destination.file.dir=DIR",
        "<configuration><property><name>xasecure.audit.destination.file</name><value>true</value></property>"
            + "<property><name>xasecure.audit.destination.file.queue</name><value>none</value></property>"
            + "<property><name>xasecure.audit.destination.file.dir</name><value>DIR</value></property></configuration>"
      })
  void decisionsReachRangersAuditSinks(String configuration) throws Exception {
    Path logs = temp.resolve("logs");
    settings.set(
        "shield.ranger.audit",
        Files.writeString(temp.resolve("audit"), configuration.replace("DIR", logs.toString()))
            .toString());
    signed("SL>=2").write(file);
    start();

    assertThat(List.of(reads("bob"), reads("bob"), reads("alice")))
        .containsExactly(true, true, false);
    policies.close();

    try (Stream<Path> files = Files.walk(logs)) {
      List<String> lines =
          Files.readAllLines(files.filter(Files::isRegularFile).findFirst().orElseThrow());
      assertThat(lines).hasSize(3);
      assertThat(lines.get(1))
          .contains(
              "\"reqUser\":\"bob\"",
              "\"resource\":\"s/a\"",
              "\"result\":1",
              "\"policy\":1",
              "\"cliIP\":\"192.0.2.1\"");
      assertThat(lines.get(2)).contains("\"reqUser\":\"alice\"", "\"result\":0");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "xasecure.audit.destination.fiel=true,unknown destination",
    "xasecure.audit.destination.solr=true,SHIELD_JARS",
    "a=b,no destination"
  })
  void auditSettingsThatWouldRecordNothingAreRefused(String line, String words) throws Exception {
    settings.set("shield.ranger.audit", Files.writeString(temp.resolve("audit"), line).toString());
    assertThatThrownBy(this::start).hasMessageContaining(words);
  }

  private static PolicyFile signed(String condition) {
    return PolicyFile.parse(Samples.file(Samples.readableIf(condition)))
        .signedBy(ada)
        .signedBy(ben);
  }

  private void start() {
    stop();
    policies = null;
    Policies.Observer observer =
        new Policies.Observer() {
          @Override
          public void accepted(AcceptedBundle acceptance) {
            events.add("accepted");
          }

          @Override
          public void refused(String cause) {
            events.add(cause);
          }
        };
    policies =
        new Policies(
            PoliciesConfig.of(settings.build()), memory, observer, () -> Instant.now().plus(skew));
    events.clear();
  }

  private void await(String words) throws InterruptedException {
    assertThat(events.take()).contains(words);
  }

  private boolean reads(String user) {
    return policies
        .authorizer()
        .allows(new Caller(user, "192.0.2.1"), new AccessRequest("s", "a", Access.READ));
  }
}
