package org.shieldkv.server.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.stored.LabelKey;

/**
 * The labels and their keys. A record names a key by its number, and the key names its label, so a
 * move or a merge only points keys elsewhere. Changes are durable before they show. Thread-safe.
 */
final class Labels {
  private static final byte[] PREFIX = "key/".getBytes(US_ASCII);
  private static final byte[] END = "key0".getBytes(US_ASCII);

  /** A key, and the label that it belongs to now. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Key(int number, byte[] secret, String label) {}

  private final StoreState state;

  /** Replaced as a whole by each change. */
  private volatile Table table;

  /** {@code byLabel} has the key for new records, which is the label's first. */
  private record Table(List<Key> byNumber, Map<String, Key> byLabel) {
    static Table of(List<Key> keys) {
      Map<String, Key> byLabel = new HashMap<>();
      keys.forEach(key -> byLabel.putIfAbsent(key.label(), key));
      return new Table(keys, byLabel);
    }
  }

  Labels(Backend backend, StoreState state) {
    this.state = state;
    List<Key> keys = new ArrayList<>();
    backend.scan(
        Backend.Space.STATE,
        PREFIX,
        END,
        (name, value) -> {
          if (!Arrays.equals(name, nameOf(keys.size()))) {
            throw new ShieldException(
                Reason.DAMAGED, "The store's state lacks label key " + keys.size());
          }
          LabelKey stored = StoreState.parse(LabelKey.parser(), value);
          return keys.add(
              new Key(keys.size(), stored.getSecret().toByteArray(), stored.getLabel()));
        });
    table = Table.of(keys);
  }

  /** Two spellings of one label would have different policies. */
  static String requireCanonical(String label) {
    require(
        label.length() <= StoreLimits.MAX_KEY_BYTES && CanonicalNames.label(label).equals(label),
        "A label has 1 to 128 bytes, in NFC, without surrounding spaces");
    return label;
  }

  /** The key that a stored record names. */
  Key keyOf(byte[] record) {
    int number = RecordCipher.keyNumberOf(record);
    List<Key> keys = table.byNumber();
    if (number < 0 || number >= keys.size()) {
      throw new ShieldException(
          Reason.DAMAGED, "A record names a key that the store does not have");
    }
    return keys.get(number);
  }

  Key forWriting(String label) {
    Key key = table.byLabel().get(label);
    if (key == null) {
      throw new ShieldException(
          Reason.CONFLICT,
          "There is no label \"%s\"; 'shield label create' makes one"
              .formatted(Printable.of(label)));
    }
    return key;
  }

  Set<String> names() {
    return table.byLabel().keySet();
  }

  synchronized void create(List<String> labels) {
    List<Key> added = new ArrayList<>();
    for (String label : new LinkedHashSet<>(labels)) {
      if (!names().contains(label)) {
        added.add(
            new Key(table.byNumber().size() + added.size(), Entropy.bytes(Aead.KEY_BYTES), label));
      }
    }
    if (table.byNumber().size() + added.size() > StoreLimits.MAX_LABELS) {
      throw new ShieldException(
          Reason.CONFLICT, "A store can have 250,000 labels, and those that were merged count");
    }
    commit(added);
  }

  synchronized void move(String from, String to) {
    forWriting(from);
    if (names().contains(to)) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The label \"%s\" exists; 'shield label merge' joins two for good"
              .formatted(Printable.of(to)));
    }
    repoint(from, to);
  }

  synchronized void merge(String from, String into) {
    require(
        forWriting(from).number() != forWriting(into).number(),
        "A label cannot be merged into itself");
    repoint(from, into);
  }

  private void repoint(String from, String to) {
    commit(
        table.byNumber().stream()
            .filter(key -> key.label().equals(from))
            .map(key -> new Key(key.number(), key.secret(), to))
            .toList());
  }

  private void commit(List<Key> changed) {
    if (changed.isEmpty()) {
      return;
    }
    List<Key> keys = new ArrayList<>(table.byNumber());
    List<Edit> edits = new ArrayList<>();
    for (Key key : changed) {
      if (key.number() < keys.size()) {
        keys.set(key.number(), key);
      } else {
        keys.add(key);
      }
      LabelKey stored =
          LabelKey.newBuilder()
              .setLabel(key.label())
              .setSecret(ByteString.copyFrom(key.secret()))
              .build();
      edits.add(new Edit(nameOf(key.number()), stored.toByteArray()));
    }
    // Made first, so that nothing can fail between the disk and the memory.
    Table next = Table.of(keys);
    state.commitLabels(edits);
    table = next;
  }

  private static byte[] nameOf(int number) {
    return ByteBuffer.allocate(PREFIX.length + Integer.BYTES).put(PREFIX).putInt(number).array();
  }
}
