package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Batch;
import org.shieldkv.client.GuardedRecord;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.Mutation;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.ScanRequest;
import org.shieldkv.client.internal.rpc.StoreGrpc;
import org.shieldkv.client.internal.rpc.WriteReply;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.Connection;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.ranger.PolicyFile;

class AccessTest extends StoreTestCase {
  @Test
  void attributesDecideAndTheirChangesHoldAtOnce() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    GuardedStore bob = store.as("bob");
    GuardedStore charlie = store.as("charlie");
    put(owner, "k", "Lisbon", "plans");

    assertThat(get(store.as("alice"), "k")).isEqualTo("Lisbon");
    assertThat(get(charlie, "k")).isEqualTo("Lisbon");
    assertDenied(() -> get(bob, "k")).hasMessageNotContaining("plans");
    assertThat(get(bob, "missing")).isNull();
    assertDenied(() -> get(store.as("mallory"), "missing"))
        .hasMessageContaining("list of users has no mallory");

    store.afterEdit(() -> store.ranger.admin.setAttributes("bob", Map.of("sl", "2")));
    assertThat(get(bob, "k")).isEqualTo("Lisbon");
    store.afterEdit(() -> store.ranger.admin.setAttributes("charlie", Map.of("OP", "")));
    assertDenied(() -> get(charlie, "k"));
    store.afterEdit(
        () -> store.ranger.allow("plans", Ranger.item("groups:public", "read", "SL>2")));
    assertDenied(() -> get(bob, "k"));
    assertThat(get(charlie, "k")).isEqualTo("Lisbon");
    assertThat(store.audit())
        .contains("\"user\":\"bob\",\"access\":\"read\",\"label\":\"plans\",\"outcome\":\"denied\"")
        .doesNotContain("Lisbon");
  }

  @Test
  void aBatchOfGetsAnswersEachKeyInOrderOrIsDeniedAsAWhole() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    String large = "x".repeat(700_000);
    List<String> stored = List.of(large + "0", "", large + "2", large + "3");
    for (int i = 0; i < stored.size(); i++) {
      put(owner, "k" + 600 * i, stored.get(i), "plans");
    }
    put(owner, "k1", large, "plans");
    put(owner, "k2", large, "plans");
    List<String> names = IntStream.range(0, 2500).mapToObj(i -> "k" + i).toList();
    List<byte[]> keys = names.stream().map(name -> name.getBytes(UTF_8)).toList();

    List<Optional<GuardedRecord>> found = store.as("alice").getAll(keys);

    assertThat(found).hasSameSizeAs(keys).filteredOn(Optional::isPresent).hasSize(6);
    for (int i = 0; i < stored.size(); i++) {
      GuardedRecord record = found.get(600 * i).orElseThrow();
      assertThat(record.key()).isEqualTo(keys.get(600 * i));
      assertThat(record.value()).isEqualTo(stored.get(i).getBytes(UTF_8));
    }
    assertThat(owner.getAll(List.of())).isEmpty();
    assertDenied(() -> store.as("bob").getAll(keys.subList(3, 601)))
        .hasMessageNotContaining("plans");
    assertThat(store.as("bob").getAll(keys.subList(3, 600))).allMatch(Optional::isEmpty);
  }

  /** It also prints how long each edit took to hold. */
  @Test
  void grantsAndRevocationsReachAClientThatKeepsAsking() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    GuardedStore bob = store.as("bob");
    List<Long> millis = new ArrayList<>();
    for (int edit = 0; edit < 10; edit++) {
      boolean granted = edit % 2 == 0;
      assertThat(bob.scan(null, null).count()).isEqualTo(granted ? 0 : 1);
      store.ranger.admin.setAttributes("bob", Map.of("SL", granted ? "2" : "1"));
      long saved = System.nanoTime();
      while (bob.scan(null, null).findAny().isPresent() != granted) {
        Thread.sleep(5);
      }
      millis.add(Duration.ofNanos(System.nanoTime() - saved).toMillis());
    }
    System.out.println("Milliseconds from an edit to its enforcement: " + millis);
  }

  @Test
  void groupsRolesAndDeniesAreRangers() throws Exception {
    store.ranger.addRoleOfAuditors();
    store.ranger.allow("secret", Ranger.item("roles:" + store.ranger.service, "read", ""));
    store.ranger.setPolicy(
        "label",
        "open",
        "'policyItems': [%s], 'denyPolicyItems': [%s]"
            .formatted(
                Ranger.item("groups:public", "read", ""),
                Ranger.item("groups:auditors", "read", "")));
    store.settings.put("shield.server.users", "CN=robot-(.*) -> $1; CN=(owner|bob) -> $1");
    GuardedStore owner = store.startWithLabels(false);
    put(owner, "s", "1", "secret");
    put(owner, "o", "2", "open");

    assertThat(keys(store.as("robot-charlie").scan(null, null))).containsExactly("s");
    assertThat(keys(store.as("bob").scan(null, null))).containsExactly("o");
    assertThat(store.as("bob").labels()).containsExactly("open");
    assertDenied(() -> get(store.as("charlie"), "s")).hasMessageContaining("No rule");
  }

  @Test
  void aWriteNeedsTheRightOnThePresentLabelTooAndABatchIsWhole() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    GuardedStore alice = store.as("alice");
    put(owner, "plan", "1", "plans");
    put(owner, "hidden", "2", "secret");
    put(alice, "note", "3", "open");

    assertDenied(() -> put(alice, "new", "x", "plans"));
    assertDenied(() -> put(alice, "plan", "x", "open"));
    assertDenied(() -> alice.delete(bytes("note")));
    assertDenied(
        () ->
            alice.write(new Batch().put(bytes("note"), bytes("x"), "open").delete(bytes("plan"))));
    for (byte[] guess : Arrays.asList(bytes("2"), bytes("9"), null)) {
      assertDenied(() -> alice.write(new Batch().expect(bytes("hidden"), guess)));
    }
    assertThat(
            alice.write(
                new Batch()
                    .expect(bytes("plan"), bytes("0"))
                    .put(bytes("note"), bytes("x"), "open")))
        .isFalse();
    assertThat(owner.scan(null, null).map(record -> new String(record.value(), UTF_8)))
        .containsExactly("2", "3", "1");

    assertThat(alice.compareAndSet(bytes("new"), new byte[0], bytes("x"), "open")).isFalse();
    assertThat(alice.compareAndSet(bytes("new"), null, new byte[0], "open")).isTrue();
    assertThat(alice.compareAndSet(bytes("new"), null, bytes("x"), "open")).isFalse();
    assertThat(
            owner.write(
                new Batch()
                    .expect(bytes("new"), new byte[0])
                    .delete(bytes("new"))
                    .delete(bytes("note"))
                    .put(bytes("note"), bytes("4"), "secret")))
        .isTrue();
    assertThat(keys(alice.scan(null, null))).containsExactly("plan");
  }

  @Test
  void racingCompareAndSetsLoseNoUpdate() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    put(owner, "count", "0", "open");
    Callable<Void> adder =
        () -> {
          for (int done = 0; done < 25; ) {
            int seen = Integer.parseInt(get(owner, "count"));
            done +=
                owner.write(
                        new Batch()
                            .expect(bytes("count"), bytes(seen))
                            .put(bytes("count"), bytes(seen + 1), "open")
                            .unsynced())
                    ? 1
                    : 0;
          }
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    for (Future<Void> result : threads.invokeAll(Collections.nCopies(4, adder))) {
      result.get();
    }
    threads.shutdown();

    assertThat(get(owner, "count")).isEqualTo("100");
  }

  @Test
  void movesAndMergesChangeWhoReadsAndSurviveARestart() throws Exception {
    store.ranger.allow("bobs-*", Ranger.item("users:bob", "read write admin", ""));
    GuardedStore owner = store.startWithLabels(false);
    GuardedStore bob = store.as("bob");
    put(owner, "p", "1", "plans");
    put(owner, "s", "2", "secret");
    bob.createLabels(List.of("bobs-own", " bobs-own"));

    assertDenied(() -> bob.createLabels(List.of("bobs-more", "other")));
    assertDenied(() -> bob.moveLabel("secret", "bobs-new"));
    assertDenied(() -> bob.mergeLabels("bobs-own", "plans"));
    assertFails(Reason.CONFLICT, "exists", () -> owner.moveLabel("secret", "plans"));
    assertFails(Reason.CONFLICT, "no label", () -> owner.mergeLabels("secret", "plan"));
    assertFails(Reason.ARGUMENT, "itself", () -> owner.mergeLabels("secret", "secret"));

    owner.mergeLabels("secret", "plans");
    assertThat(keys(store.as("alice").scan(null, null))).containsExactly("p", "s");
    owner.moveLabel("plans", "bobs-plans");
    assertFails(Reason.CONFLICT, "no label", () -> put(owner, "x", "3", "plans"));
    owner.createLabels(List.of("plans"));
    store.restart();

    assertThat(keys(store.as("alice").scan(null, null))).isEmpty();
    assertThat(store.as("bob").scan(null, null).map(GuardedRecord::label))
        .containsExactly("bobs-plans", "bobs-plans");
    assertThat(store.as("owner").labels())
        .containsExactly("bobs-own", "bobs-plans", "open", "plans");
  }

  @Test
  void aScanSkipsWhatIsHiddenAndObeysARevocationAtItsNextPage() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    List<String> visible = new ArrayList<>();
    for (int from = 0; from < 5000; from += 2500) {
      Batch batch = new Batch();
      for (int i = from; i < from + 2500; i++) {
        String label = i < 2500 ? "plans" : i < 4990 ? "secret" : "open";
        batch.put(bytes("%05d".formatted(i)), bytes(i), label);
        visible.addAll(label.equals("secret") ? List.of() : List.of("%05d".formatted(i)));
      }
      owner.write(batch);
    }
    GuardedStore charlie = store.as("charlie");
    assertThat(keys(charlie.scan(null, null))).isEqualTo(visible);
    assertThat(keys(charlie.scan(bytes("02498"), bytes("04992"))))
        .containsExactly("02498", "02499", "04990", "04991");
    assertThat(keys(charlie.scan(bytes("02499"), null, 2))).containsExactly("02499", "04990");
    assertThat(keys(charlie.scan(bytes("2"), bytes("1")))).isEmpty();

    Iterator<GuardedRecord> running = charlie.scan(null, null).iterator();
    assertThat(running.next().label()).isEqualTo("plans");
    store.afterEdit(() -> store.ranger.admin.setAttributes("charlie", Map.of("SL", "1")));
    List<String> rest = new ArrayList<>();
    running.forEachRemaining(record -> rest.add(record.label()));

    assertThat(Collections.frequency(rest, "plans")).isEqualTo(StoreLimits.MAX_PAGE_ROWS - 1);
    assertThat(Collections.frequency(rest, "open")).isEqualTo(10);
  }

  @Test
  void malformedAndOversizedRequestsAreRefusedAndChangeNothing() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    byte[] largest = Entropy.bytes(StoreLimits.MAX_VALUE_BYTES);
    byte[] longest = new byte[StoreLimits.MAX_KEY_BYTES];
    owner.put(longest, largest, "open");
    assertThat(owner.compareAndSet(longest, largest, largest, "plans")).isTrue();
    Connection raw =
        store.closing(new Connection(StoreDeployment.parse(store.settingsOf("owner"))));
    Row good = Row.newBuilder().setKey(ByteString.copyFromUtf8("k")).setLabel("open").build();
    Mutation put = Mutation.newBuilder().setPut(good).build();

    for (Row.Builder row :
        List.of(
            good.toBuilder().clearKey(),
            good.toBuilder().setKey(ByteString.copyFrom(new byte[4097])),
            good.toBuilder().clearLabel(),
            good.toBuilder().setLabel("open "),
            good.toBuilder().setLabel("*"),
            good.toBuilder().setLabel("a\nb"),
            good.toBuilder().setLabel("x".repeat(1 << 20)),
            good.toBuilder().setValue(ByteString.copyFrom(new byte[largest.length + 1])))) {
      WriteRequest request =
          WriteRequest.newBuilder()
              .addMutations(put)
              .addMutations(Mutation.newBuilder().setPut(row))
              .build();
      Deployment.assertRefused(
          Reason.ARGUMENT, () -> raw.call(StoreGrpc.getWriteMethod(), request));
    }
    for (List<Mutation> mutations :
        List.of(List.of(Mutation.getDefaultInstance()), Collections.nCopies(10_001, put))) {
      Deployment.assertRefused(
          Reason.ARGUMENT,
          () ->
              raw.call(
                  StoreGrpc.getWriteMethod(),
                  WriteRequest.newBuilder().addAllMutations(mutations).build()));
    }
    for (ScanRequest.Builder scan :
        List.of(
            ScanRequest.newBuilder(),
            ScanRequest.newBuilder().setLimit(-1),
            ScanRequest.newBuilder()
                .setLimit(1)
                .setCursor(ByteString.copyFrom(Entropy.bytes(4130))))) {
      Deployment.assertRefused(
          Reason.ARGUMENT, () -> raw.call(StoreGrpc.getScanMethod(), scan.build()));
    }
    Deployment.assertRefused(
        Reason.ARGUMENT,
        () ->
            raw.call(StoreGrpc.getChangeLabelsMethod(), ChangeLabelsRequest.getDefaultInstance()));
    Batch heavy = new Batch();
    IntStream.range(0, 3).forEach(i -> heavy.put(bytes(i), largest, "open"));
    assertFails(Reason.ARGUMENT, "MiB", () -> owner.write(heavy));

    MethodDescriptor<com.google.protobuf.BytesValue, WriteReply> anyBytes =
        StoreGrpc.getWriteMethod().toBuilder(
                io.grpc.protobuf.ProtoUtils.marshaller(
                    com.google.protobuf.BytesValue.getDefaultInstance()),
                StoreGrpc.getWriteMethod().getResponseMarshaller())
            .build();
    assertFails(
        Reason.ARGUMENT,
        "malformed",
        () ->
            raw.call(anyBytes, com.google.protobuf.BytesValue.of(ByteString.fromHex("ffffffff"))));
    Deployment.assertRefused(
        Reason.UNAVAILABLE,
        () ->
            raw.call(
                anyBytes,
                com.google.protobuf.BytesValue.of(ByteString.copyFrom(new byte[18 << 20]))));

    assertThat(owner.scan(null, null).toList())
        .singleElement()
        .satisfies(record -> assertThat(Arrays.equals(record.value(), largest)).isTrue());
    assertThat(store.page("health")).isEqualTo("ok\n");
  }

  @Test
  void anExportThatIsSignedServesWithoutAdmin() throws Exception {
    Path file = temp.resolve("policies.json");
    ShieldSettings signer = StoreDeployment.parse(store.tlsOf("signer"));
    store.ranger.admin.install(List.of("owner"));
    store.ranger.admin.export().signedBy(signer).write(file);
    store.settings.remove("shield.ranger.url");
    store.settings.put("shield.policy.file", file.toString());
    store.settings.put("shield.policy.signers", temp.resolve("pki/signer.pem").toString());
    put(store.startWithLabels(false), "k", "v", "plans");
    GuardedStore alice = store.as("alice");
    assertThat(get(alice, "k")).isEqualTo("v");

    store.afterEdit(
        () ->
            PolicyFile.read(file)
                .withAttributes("alice", Map.of("ID", "Somebody with a longer name"))
                .signedBy(signer)
                .write(file));
    assertDenied(() -> get(alice, "k"));

    assertThat(store.audit())
        .contains(
            "\"source\":\"file\",\"signers\":[\"CN=signer\"]",
            Files.readString(file).replaceAll("(?s).*\"digest\" : \"(\\w+).*", "$1"),
            "\"label ?*\",\"label open\",\"label plans\"]",
            "\"labels\":[\"plans\",\"open\",\"secret\"]",
            "\"user\":\"alice\",\"access\":\"read\",\"label\":\"plans\",\"outcome\":\"denied\"");
    assertThat(store.gauge("shield_policies_remaining_seconds"))
        .isCloseTo((double) Duration.ofDays(90).toSeconds(), within(600.0));
  }
}
