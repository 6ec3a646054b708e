package org.shieldkv.internal.cache;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/**
 * One folder of sealed keys. A file's name says only what the key's id says.
 *
 * @param purpose files open only in a folder with the same one
 */
record KeyFolder(Path folder, String purpose, CacheCipher cipher) {
  private static final Pattern NAME =
      Pattern.compile("(\\d{1,3})-([0-9a-f]{0,32})-(\\d{1,10})-([0-9a-f]{32})");
  private static final int ID_AT = DataKey.BYTES + 1 + 2 * Long.BYTES;

  /** Longer than any write takes, so that an older temporary file is one that a crash left. */
  private static final Duration WRITE_TIME = Duration.ofHours(1);

  /** Its origin lacks the master id, which is not in the name. */
  record Entry(Path file, KeyOrigin origin, String fingerprint) {}

  interface Filter {
    boolean accepts(Entry entry) throws IOException;
  }

  Path fileOf(KeyId id) {
    KeyOrigin origin = KeyOrigin.of(id);
    long version = origin.masterVersion().orElse(0);
    return folder.resolve(
        "%s-%s-%s-%s".formatted(origin.type(), origin.instance(), version, id.fingerprint()));
  }

  void write(ReceivedKey key, boolean durable) throws IOException {
    byte[] id = key.id().toBytes();
    byte[] body = new byte[ID_AT + id.length];
    try {
      key.key().exposeSecret(body);
      ByteBuffer out = ByteBuffer.wrap(body).order(LITTLE_ENDIAN).position(DataKey.BYTES);
      out.put((byte) (key.once() ? 1 : 0)).putLong(key.revision());
      out.putLong(key.received().toEpochMilli()).put(id);
      PrivateFiles.replace(fileOf(key.id()), cipher.seal(purpose, body), durable);
    } finally {
      Arrays.fill(body, (byte) 0);
    }
  }

  /** Empty if the file is missing, damaged, or another's under this name. */
  Optional<ReceivedKey> read(Path file) throws IOException {
    byte[] body = cipher.open(purpose, KeyCache.read(file));
    if (body == null) {
      return Optional.empty();
    }
    byte[] secret = Arrays.copyOf(body, DataKey.BYTES);
    try {
      KeyId id = KeyId.of(Arrays.copyOfRange(body, ID_AT, body.length));
      if (!fileOf(id).equals(file)) {
        return Optional.empty();
      }
      ByteBuffer in = ByteBuffer.wrap(body).order(LITTLE_ENDIAN).position(DataKey.BYTES);
      return Optional.of(
          new ReceivedKey(
              new DataKey(id, secret),
              in.get() != 0,
              in.getLong(),
              Instant.ofEpochMilli(in.getLong())));
    } finally {
      Arrays.fill(secret, (byte) 0);
      Arrays.fill(body, (byte) 0);
    }
  }

  /** Also removes what crashed writers left. Files of other names are not ours, and stay. */
  List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path file : PrivateFiles.list(folder)) {
      Matcher name = NAME.matcher(file.getFileName().toString());
      if (name.matches()) {
        OptionalLong version = OptionalLong.of(Long.parseLong(name.group(3)));
        KeyOrigin origin = new KeyOrigin(Integer.parseInt(name.group(1)), name.group(2), version);
        entries.add(new Entry(file, origin, name.group(4)));
      } else if (PrivateFiles.isTemporary(file)
          && modified(file).plus(WRITE_TIME).isBefore(Instant.now())) {
        Files.deleteIfExists(file);
      }
    }
    return entries;
  }

  /** Removes the keys under these master keys, and none that only shares a version's number. */
  void removeUnder(Set<KeyOrigin> masters) throws IOException {
    Set<KeyOrigin> numbers = masters.stream().map(KeyOrigin::withoutMasterId).collect(toSet());
    removeIf(
        entry ->
            numbers.contains(entry.origin())
                && !holds(entry, key -> !masters.contains(KeyOrigin.of(key.id()))));
  }

  /** Returns how many files this process has removed. */
  int removeIf(Filter unwanted) throws IOException {
    int removed = 0;
    for (Entry entry : list()) {
      if (unwanted.accepts(entry) && Files.deleteIfExists(entry.file())) {
        removed++;
      }
    }
    return removed;
  }

  /** Whether the file can be read, and its key is {@code wanted}. */
  boolean holds(Entry entry, Predicate<ReceivedKey> wanted) throws IOException {
    try (ReceivedKey key = read(entry.file()).orElse(null)) {
      return key != null && wanted.test(key);
    }
  }

  /** A file that another process has just removed counts as the oldest. */
  static Instant modified(Path file) throws IOException {
    try {
      return Files.getLastModifiedTime(file).toInstant();
    } catch (NoSuchFileException e) {
      return Instant.EPOCH;
    }
  }
}
