package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.internal.NativeJobs;
import org.shieldkv.rocksdb.internal.folder.JobManifest;

/** One attempt at one compaction; {@code docs/design/offloading.md} has its format. Thread-safe. */
public final class Job {
  private static final String MAGIC = "SHIELD-JOB";

  /**
   * Where a table is.
   *
   * @param key absent in the unencrypted baseline of benchmarks
   */
  record Input(String location, Optional<KeyId> key) {
    boolean isTable(long number) {
      return location.endsWith("/" + CompactionRequest.tableName(number));
    }
  }

  /** What all attempts share. */
  record Work(
      String store,
      Cipher cipher,
      CompactionRequest request,
      JobOptions options,
      JobManifest manifest,
      Map<Long, Input> inputs) {}

  private final String id;
  private final String outputLocation;
  private final Work work;

  /** RocksDB polls it, as a C++ atomic. */
  private final ByteBuffer cancelled = ByteBuffer.allocateDirect(1);

  Job(String id, String outputLocation, Work work) {
    this.id = id;
    this.outputLocation = outputLocation;
    this.work = work;
  }

  /** RocksDB trusts what it is given here, so all that it would crash on is checked. */
  public static Job fromBytes(byte[] bytes) {
    try {
      Envelope.Reader in = new Envelope.Reader(MAGIC, bytes);
      String id = in.text();
      String output = in.text();
      String store = CanonicalNames.store(in.text());
      Cipher cipher = Cipher.valueOf(in.text());
      CompactionRequest request = CompactionRequest.parse(in.bytes());
      JobOptions options = new JobOptions(in.text(), in.text(), in.text());
      JobManifest manifest = new JobManifest(Long.parseLong(in.text()), in.bytes());
      Map<Long, Input> inputs = new TreeMap<>();
      for (long number : request.inputs()) {
        String location = in.text();
        byte[] key = in.bytes();
        inputs.put(
            number,
            new Input(location, key.length == 0 ? Optional.empty() : Optional.of(KeyId.of(key))));
      }
      return new Job(id, output, new Work(store, cipher, request, options, manifest, inputs))
          .checked();
    } catch (IllegalArgumentException | BufferUnderflowException e) {
      throw Envelope.malformed("The compaction job", e);
    }
  }

  private Job checked() {
    CompactionRequest request = work.request();
    if (!id.matches("[0-9a-f]{32}")
        || !outputLocation.endsWith("/OFFLOAD/" + id)
        || request.inputs().size() > Workers.MAX_INPUTS
        || !work.manifest().bytesByNumber().keySet().containsAll(request.inputs())
        || request.outputLevel() < work.manifest().deepestLevel(request.inputs())
        || request.family().equals("default") != (work.manifest().family() == 0)
        || !work.inputs().entrySet().stream().allMatch(in -> in.getValue().isTable(in.getKey()))) {
      throw new IllegalArgumentException("its parts do not fit each other");
    }
    Optional<String> obstacle = work.options().obstacle(request);
    if (obstacle.isPresent()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "This release cannot run the compaction job, because of " + obstacle.get());
    }
    return this;
  }

  public byte[] toBytes() {
    Envelope.Writer out = new Envelope.Writer(MAGIC).add(id).add(outputLocation);
    out.add(work.store()).add(work.cipher().name()).add(work.request().text().getBytes(ISO_8859_1));
    out.add(work.options().database()).add(work.options().family()).add(work.options().tables());
    out.add(Long.toString(work.manifest().family())).add(work.manifest().entries());
    for (Input input : work.inputs().values()) {
      out.add(input.location()).add(input.key().map(KeyId::toBytes).orElse(new byte[0]));
    }
    return out.finish();
  }

  public String id() {
    return id;
  }

  public String store() {
    return work.store();
  }

  public List<KeyId> inputKeys() {
    return work.inputs().values().stream().flatMap(input -> input.key().stream()).toList();
  }

  public long inputBytes() {
    Map<Long, Long> bytes = work.manifest().bytesByNumber();
    return work.inputs().keySet().stream()
        .mapToLong(number -> bytes.getOrDefault(number, 0L))
        .sum();
  }

  /** The input files, and then the output folder. */
  public List<String> locations() {
    return Stream.concat(
            work.inputs().values().stream().map(Input::location), Stream.of(outputLocation))
        .toList();
  }

  public void cancel() {
    cancelled.put(0, (byte) 1);
  }

  /**
   * Runs it here, and returns its result.
   *
   * @param keys null in the unencrypted baseline of benchmarks
   */
  public byte[] run(NativeJobs engine, @Nullable KeySource keys) {
    String family = work.request().family();
    List<byte[]> parts = new ArrayList<>();
    parts.add(work.request().text().getBytes(ISO_8859_1));
    parts.add(work.manifest().toFile(family.getBytes(ISO_8859_1)));
    parts.add(work.options().toFile(family).getBytes(ISO_8859_1));
    parts.add(outputLocation.getBytes(UTF_8));
    Map<Long, Long> tables = work.manifest().bytesByNumber();
    for (long number : tables.keySet()) {
      Input input = work.inputs().get(number);
      parts.add(CompactionRequest.tableName(number).getBytes(UTF_8));
      parts.add((input == null ? "" : input.location()).getBytes(UTF_8));
    }
    long[] tableBytes = tables.values().stream().mapToLong(Long::longValue).toArray();
    return CompactionResult.seal(
        id, engine.compact(keys, work.store(), work.cipher(), parts, tableBytes, cancelled));
  }

  String outputLocation() {
    return outputLocation;
  }
}
