package org.shieldkv.proofs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A signer and a prover after {@code docs/design/formats/proofs.md}, which share no code with the
 * real ones. Its hashes are always true, so a lie of its prover can be caught only by the rules of
 * the format.
 */
final class ReferenceStore {
  static final String NAME = "default/log";

  enum Lie {
    NONE,
    /** Shows the version in force as a later one, and answers with the one before it. */
    STALE_VERSION,
    /** Answers with a version from after the query's time. */
    FUTURE_VERSION,
    /** Shows only the hash of a key's versions. */
    HIDE_VERSIONS,
    /** Claims that the query misses the run. */
    PASS_OVER_RUN,
    DROP_RUN,
    /** Gives the hash of this run and the older ones, as if the answer were settled. */
    STOP_EARLY,
    START_LATE,
    END_EARLY,
    DROP_ROW,
    ADD_ROW,
    CHANGE_VALUE
  }

  /** A null value is a deletion. */
  record Version(long time, String value) {}

  /** Newest first, as are the versions of each key. */
  final List<NavigableMap<String, List<Version>>> runs = new ArrayList<>();

  private Lie lie;
  private int liedRun;

  void add(String key, long time, String value) {
    runs.get(0).computeIfAbsent(key, k -> new ArrayList<>()).add(0, new Version(time, value));
  }

  void startRun() {
    runs.add(0, new TreeMap<>());
  }

  byte[] sign(PrivateKey key, long sequence, long time, byte[] previous, byte[] nonce) {
    byte[] signed = join(statement(sequence, time, previous), sized(nonce));
    try {
      Signature signature = Signature.getInstance("Ed25519");
      signature.initSign(key);
      signature.update(signed);
      return join(signed, signature.sign());
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  byte[] statement(long sequence, long time, byte[] previous) {
    return join(
        bytes("SHDG\1"),
        sized(bytes(NAME)),
        u64(sequence),
        u64(time),
        u64(0),
        hashFrom(0),
        previous);
  }

  /** {@code lie} is told about the run at {@code liedRun}. */
  byte[] prove(long sequence, String from, String to, long time, Lie lie, int liedRun) {
    this.lie = lie;
    this.liedRun = liedRun;
    Set<String> answered = new HashSet<>();
    List<byte[]> shown = new ArrayList<>();
    boolean oneKey = (from + "\0").equals(to);
    int run = 0;
    for (; run < runs.size() && !(oneKey && !answered.isEmpty()); run++) {
      if (tells(Lie.STOP_EARLY, run)) {
        break;
      } else if (!tells(Lie.DROP_RUN, run)) {
        shown.add(show(run, from, to, time, answered));
      }
    }
    boolean stopped = run < runs.size() || (oneKey && !answered.isEmpty());
    return join(
        bytes("SHPF\1"),
        varint(sequence),
        varint(0),
        varint(shown.size()),
        join(shown.toArray(byte[][]::new)),
        stopped ? hashFrom(run) : new byte[0]);
  }

  private byte[] show(int index, String from, String to, long time, Set<String> answered) {
    NavigableMap<String, List<Version>> run = runs.get(index);
    List<String> keys = List.copyOf(run.keySet());
    if (run.lastKey().compareTo(from) < 0
        || run.firstKey().compareTo(to) >= 0
        || tells(Lie.PASS_OVER_RUN, index)) {
      return join(varint(0), varint(keys.size()), bounds(run), root(run));
    }
    int first = Math.max(0, run.headMap(from, true).size() - 1);
    int last = first;
    while (last + 1 < keys.size() && (keys.get(last) + "\0").compareTo(to) < 0) {
      last++;
    }
    first += tells(Lie.START_LATE, index) && first < last ? 1 : 0;
    last -= tells(Lie.END_EARLY, index) && first < last ? 1 : 0;
    byte[] out = join(varint(1), varint(keys.size()), hash(4, bounds(run)), varint(first));
    for (String key : keys.subList(first, last + 1)) {
      boolean wanted = key.compareTo(from) >= 0 && key.compareTo(to) < 0 && !answered.contains(key);
      if (wanted && tells(Lie.DROP_ROW, index)) {
        continue;
      }
      boolean open = wanted && !tells(Lie.HIDE_VERSIONS, index);
      byte[] versions = open ? show(index, key, time, answered) : chain(run.get(key));
      out = join(out, sized(bytes(key)), versions);
      if (wanted && tells(Lie.ADD_ROW, index)) {
        out = join(out, sized(bytes(key + "+")), versions);
      }
    }
    for (List<byte[]> row = leaves(run);
        row.size() > 1;
        row = parents(row), first /= 2, last /= 2) {
      out = first % 2 == 1 ? join(out, row.get(first - 1)) : out;
      out = last % 2 == 0 && last + 1 < row.size() ? join(out, row.get(last + 1)) : out;
    }
    return out;
  }

  private byte[] show(int index, String key, long time, Set<String> answered) {
    List<Version> versions = runs.get(index).get(key);
    int later = (int) versions.stream().filter(version -> version.time() > time).count();
    later += tells(Lie.STALE_VERSION, index) && later < versions.size() ? 1 : 0;
    later -= tells(Lie.FUTURE_VERSION, index) && later > 0 ? 1 : 0;
    byte[] out = varint(later);
    for (Version version : versions.subList(0, later)) {
      out = join(out, encode(version));
    }
    if (later == versions.size()) {
      return join(out, varint(0));
    }
    answered.add(key);
    String value = versions.get(later).value();
    List<Version> older = versions.subList(later + 1, versions.size());
    return join(
        out,
        varint(value == null ? 2 : 1),
        u64(versions.get(later).time()),
        value == null
            ? new byte[0]
            : sized(bytes(tells(Lie.CHANGE_VALUE, index) ? value + "!" : value)),
        older.isEmpty() ? varint(0) : join(varint(1), chain(older)));
  }

  private boolean tells(Lie kind, int run) {
    return lie == kind && liedRun == run;
  }

  private byte[] hashFrom(int index) {
    if (index == runs.size()) {
      return new byte[32];
    }
    NavigableMap<String, List<Version>> run = runs.get(index);
    return hash(5, u64(run.size()), root(run), hash(4, bounds(run)), hashFrom(index + 1));
  }

  private static byte[] bounds(NavigableMap<String, List<Version>> run) {
    return join(sized(bytes(run.firstKey())), sized(bytes(run.lastKey())));
  }

  private static byte[] root(NavigableMap<String, List<Version>> run) {
    List<byte[]> row = leaves(run);
    while (row.size() > 1) {
      row = parents(row);
    }
    return row.get(0);
  }

  private static List<byte[]> leaves(NavigableMap<String, List<Version>> run) {
    return run.keySet().stream().map(key -> hash(2, chain(run.get(key)), bytes(key))).toList();
  }

  private static List<byte[]> parents(List<byte[]> row) {
    List<byte[]> parents = new ArrayList<>();
    for (int i = 0; i < row.size(); i += 2) {
      parents.add(i + 1 < row.size() ? hash(3, row.get(i), row.get(i + 1)) : row.get(i));
    }
    return parents;
  }

  private static byte[] chain(List<Version> versions) {
    return versions.isEmpty()
        ? new byte[0]
        : hash(1, encode(versions.get(0)), chain(versions.subList(1, versions.size())));
  }

  private static byte[] encode(Version version) {
    return version.value() == null
        ? join(u64(version.time()), varint(2), new byte[32])
        : join(u64(version.time()), varint(1), hash(0, bytes(version.value())));
  }

  private static byte[] hash(int kind, byte[]... parts) {
    return sha256(join(varint(kind), join(parts)));
  }

  static byte[] sha256(byte[] input) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(input);
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  private static byte[] sized(byte[] bytes) {
    return join(varint(bytes.length), bytes);
  }

  private static byte[] varint(long value) {
    return value < 128
        ? new byte[] {(byte) value}
        : join(new byte[] {(byte) (value % 128 + 128)}, varint(value / 128));
  }

  private static byte[] u64(long value) {
    return ByteBuffer.allocate(8).putLong(value).array();
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static byte[] join(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
