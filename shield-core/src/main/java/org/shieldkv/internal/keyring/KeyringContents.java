package org.shieldkv.internal.keyring;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyWrap;
import org.shieldkv.internal.keys.WrappingKey;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/**
 * The master keys and revocations of a keyring. Versions are numbered from 1 without gaps. Threads
 * may share contents that nobody changes; a change is made to a {@link #successor}.
 */
public final class KeyringContents implements AutoCloseable {
  static final int MAX_VERSIONS = 10_000;
  static final int MAX_REVOKED = 10_000;

  private static final int FIXED_BYTES = KeyOrigin.INSTANCE_BYTES + Long.BYTES + 3 * Integer.BYTES;
  private static final int MASTER_BYTES = Long.BYTES + 1 + Aead.KEY_BYTES;

  private static final class Master {
    final long createdEpochSecond;
    final byte[] key;
    final WrappingKey wrapper;
    boolean retired;

    Master(long createdEpochSecond, boolean retired, byte[] key) {
      this.createdEpochSecond = createdEpochSecond;
      this.retired = retired;
      this.key = key;
      // It shares the array, and wipes it.
      this.wrapper = new WrappingKey(key);
    }
  }

  private final String id;
  private final long generation;
  private final List<Master> masters = new ArrayList<>();
  private final Set<String> revoked = new TreeSet<>();
  private int active;

  private KeyringContents(String id, long generation, int active) {
    this.id = id;
    this.generation = generation;
    this.active = active;
  }

  static KeyringContents generate() {
    String id = HexFormat.of().formatHex(Entropy.bytes(KeyOrigin.INSTANCE_BYTES));
    KeyringContents contents = new KeyringContents(id, 1, 1);
    contents.addVersion();
    return contents;
  }

  /** Throws {@link IllegalArgumentException} if {@code body} is malformed. */
  static KeyringContents decode(byte[] body) {
    try {
      ByteBuffer in = ByteBuffer.wrap(body).order(LITTLE_ENDIAN);
      String id = HexFormat.of().formatHex(take(in, KeyOrigin.INSTANCE_BYTES));
      KeyringContents contents = new KeyringContents(id, in.getLong(), in.getInt());
      int versions = in.getInt();
      int revocations = in.getInt();
      check(contents.active >= 1 && contents.active <= versions && versions <= MAX_VERSIONS);
      check(revocations >= 0 && revocations <= MAX_REVOKED);
      check(body.length == size(versions, revocations));
      for (int i = 0; i < versions; i++) {
        contents.masters.add(new Master(in.getLong(), in.get() != 0, take(in, Aead.KEY_BYTES)));
      }
      for (int i = 0; i < revocations; i++) {
        contents.revoked.add(HexFormat.of().formatHex(take(in, Fingerprints.BYTES)));
      }
      check(!contents.master(contents.active).retired);
      return contents;
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** The caller wipes the result. */
  byte[] encode() {
    byte[] body = new byte[size(masters.size(), revoked.size())];
    ByteBuffer out = ByteBuffer.wrap(body).order(LITTLE_ENDIAN);
    out.put(HexFormat.of().parseHex(id)).putLong(generation).putInt(active);
    out.putInt(masters.size()).putInt(revoked.size());
    for (Master master : masters) {
      out.putLong(master.createdEpochSecond).put((byte) (master.retired ? 1 : 0)).put(master.key);
    }
    revoked.forEach(fingerprint -> out.put(HexFormat.of().parseHex(fingerprint)));
    return body;
  }

  /** A copy, with keys of its own, in the next generation. */
  KeyringContents successor() {
    KeyringContents next = new KeyringContents(id, generation + 1, active);
    for (Master master : masters) {
      next.masters.add(new Master(master.createdEpochSecond, master.retired, master.key.clone()));
    }
    next.revoked.addAll(revoked);
    return next;
  }

  /** Refuses to stand in for {@code known} unless changes to it could have led here. */
  void requireDescentFrom(KeyringContents known, String name) {
    String problem;
    if (!id.equals(known.id)) {
      problem = "another keyring (" + id + " in place of " + known.id + ")";
    } else if (generation < known.generation) {
      problem = "an older copy (generation " + generation + " after " + known.generation + ")";
    } else if (!keepsAllOf(known)) {
      problem = "a copy that was changed separately";
    } else {
      return;
    }
    throw new ShieldException(
        Reason.KEY,
        name + " was replaced by " + problem + "; keep both files, and put the latest one back");
  }

  public String id() {
    return id;
  }

  public List<Version> versions() {
    List<Version> versions = new ArrayList<>();
    for (int number = 1; number <= masters.size(); number++) {
      versions.add(version(number));
    }
    return Collections.unmodifiableList(versions);
  }

  public Set<String> revoked() {
    return Collections.unmodifiableSet(new TreeSet<>(revoked));
  }

  public boolean hasVersion(long number) {
    return number >= 1 && number <= masters.size();
  }

  public DataKey issue(String store) {
    return KeyWrap.issue(KeyOrigin.keyring(id, active), master(active).wrapper, store);
  }

  public DataKey resolve(String store, KeyId keyId) {
    KeyOrigin origin = KeyWrap.requireFrom(keyId, KeyOrigin.KEYRING, id);
    long number = origin.masterVersion().orElseThrow(() -> KeyWrap.malformed(keyId));
    Fingerprints.refuseRevoked(keyId, revoked, "the keyring");
    if (!hasVersion(number)) {
      throw new ShieldException(
          Reason.KEY,
          ("Key %s needs master version %s, but this copy of keyring %s is stale: it ends at"
                  + " version %s. Copy the keyring from the host where it was rotated")
              .formatted(keyId, number, id, masters.size()));
    }
    Master master = master((int) number);
    if (master.retired) {
      throw new ShieldException(
          Reason.KEY,
          ("Key %s needs master version %s, which was retired; only a backup of the keyring from"
                  + " before that can read it")
              .formatted(keyId, number));
    }
    return KeyWrap.resolve(origin, master.wrapper, store, keyId);
  }

  public Version addVersion() {
    requireRoom(masters.size(), MAX_VERSIONS, "master versions");
    masters.add(new Master(Instant.now().getEpochSecond(), false, Entropy.bytes(Aead.KEY_BYTES)));
    return version(masters.size());
  }

  public Version activate(int number) {
    if (master(number).retired) {
      throw new ShieldException(
          Reason.CONFLICT, "Master version " + number + " was retired, and its key is gone");
    }
    active = number;
    return version(number);
  }

  public Version retire(int number) {
    Master master = master(number);
    if (number == active) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Master version " + number + " is the active one; rotate and rewrite its files first");
    }
    master.retired = true;
    master.wrapper.close();
    return version(number);
  }

  /** Takes a valid fingerprint in lower case, and returns whether it is new to the list. */
  public boolean revoke(String fingerprint) {
    if (!revoked.contains(fingerprint)) {
      requireRoom(revoked.size(), MAX_REVOKED, "revoked keys");
    }
    return revoked.add(fingerprint);
  }

  @Override
  public void close() {
    masters.forEach(master -> master.wrapper.close());
    masters.clear();
  }

  private boolean keepsAllOf(KeyringContents known) {
    if (masters.size() < known.masters.size() || !revoked.containsAll(known.revoked)) {
      return false;
    }
    for (int number = 1; number <= known.masters.size(); number++) {
      Master before = known.master(number);
      Master now = master(number);
      if (!now.retired && (before.retired || !MessageDigest.isEqual(before.key, now.key))) {
        return false;
      }
    }
    return true;
  }

  private Version version(int number) {
    Master master = master(number);
    State state = master.retired ? State.RETIRED : number == active ? State.ACTIVE : State.STANDBY;
    return new Version(number, Instant.ofEpochSecond(master.createdEpochSecond), state);
  }

  private Master master(int number) {
    if (!hasVersion(number)) {
      throw new ShieldException(
          Reason.KEY,
          "The keyring has no master version " + number + "; it has 1 to " + masters.size());
    }
    return masters.get(number - 1);
  }

  private static void requireRoom(int count, int limit, String what) {
    if (count >= limit) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The keyring has reached its limit of " + limit + " " + what + "; move to a new keyring");
    }
  }

  private static int size(int versions, int revocations) {
    return FIXED_BYTES + versions * MASTER_BYTES + revocations * Fingerprints.BYTES;
  }

  private static byte[] take(ByteBuffer in, int count) {
    byte[] bytes = new byte[count];
    in.get(bytes);
    return bytes;
  }

  private static void check(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("Malformed keyring contents");
    }
  }
}
