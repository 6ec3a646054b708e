package org.shieldkv.hadoop.internal.pins;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.shieldkv.internal.crypto.Entropy;

/**
 * One generation of a folder's list. Only a {@link #draft} is changed, and only before it is
 * shared.
 */
final class FileList {
  /** A writer finds its own generation among these if others have built on it meanwhile. */
  private static final int ANCESTORS = 32;

  static final FileList NONE = new FileList(0, 1, List.of(), new TreeMap<>());

  /** They are stored by their order. */
  enum State {
    PRESENT,
    /** It is about to be created or moved here, and may be absent. */
    ARRIVING,
    /** It is about to be deleted or moved away, and may be absent. */
    LEAVING
  }

  /**
   * What a list says of one file or folder.
   *
   * @param sinceMillis when it got its state
   * @param target the listed place that it is leaving for, from the root; or empty
   */
  record Item(Pin pin, State state, long sinceMillis, String target) {
    Item(Pin pin, State state) {
      this(pin, state, System.currentTimeMillis(), "");
    }

    Item grownTo(Pin now) {
      return new Item(pin.and(now), state, sinceMillis, target);
    }

    boolean isMovingIn() {
      return state == State.ARRIVING
          && pin.kind() != Pin.Kind.NEW_FILE
          && pin.kind() != Pin.Kind.NEW_FOLDER;
    }

    boolean isMovingOut() {
      return !target.isEmpty();
    }
  }

  private final long generation;

  /** That of the next list. Rivals for it must all try the same name. */
  private long nextGeneration;

  /** The random ids of this generation and of those before it, the newest first. */
  private final List<Long> ids;

  /** A name has several items only while it is being replaced or contested. */
  private final SortedMap<String, List<Item>> items;

  private boolean changed;

  private FileList(
      long generation, long nextGeneration, List<Long> ids, SortedMap<String, List<Item>> items) {
    this.generation = generation;
    this.nextGeneration = nextGeneration;
    this.ids = ids;
    this.items = items;
  }

  /** An empty one, whose drafts outrank {@code generation}. */
  static FileList restartedAfter(long generation) {
    FileList empty = NONE.draft();
    empty.skipPast(generation);
    return empty;
  }

  static FileList read(ByteBuffer from) {
    long generation = from.getLong();
    long nextGeneration = from.getLong();
    List<Long> ids = new ArrayList<>();
    for (int left = from.get(); left > 0; left--) {
      ids.add(from.getLong());
    }
    SortedMap<String, List<Item>> items = new TreeMap<>();
    while (from.hasRemaining()) {
      List<Item> named = items.computeIfAbsent(readText(from), any -> new ArrayList<>(1));
      named.add(
          new Item(Pin.read(from), State.values()[from.get()], from.getLong(), readText(from)));
    }
    return new FileList(generation, nextGeneration, ids, items);
  }

  private static String readText(ByteBuffer from) {
    byte[] text = new byte[from.getChar()];
    from.get(text);
    return new String(text, UTF_8);
  }

  private static ByteBuffer writeText(ByteBuffer to, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return to.putChar((char) bytes.length).put(bytes);
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  ByteBuffer toBytes() {
    int most = Long.BYTES * (2 + ANCESTORS) + 1;
    for (Map.Entry<String, List<Item>> named : items.entrySet()) {
      for (Item item : named.getValue()) {
        most += 3 * (named.getKey().length() + item.target().length()) + Pin.BYTES + 13;
      }
    }
    ByteBuffer to =
        PinStorage.buffer(most).putLong(generation).putLong(nextGeneration).put((byte) ids.size());
    ids.forEach(to::putLong);
    items.forEach(
        (name, some) -> {
          for (Item item : some) {
            item.pin().write(writeText(to, name));
            writeText(
                to.put((byte) item.state().ordinal()).putLong(item.sinceMillis()), item.target());
          }
        });
    return to.flip();
  }

  long generation() {
    return generation;
  }

  /** Zero if it was never stored. */
  long id() {
    return ids.isEmpty() ? 0 : ids.get(0);
  }

  boolean includes(FileList earlier) {
    return ids.contains(earlier.id());
  }

  Set<String> names() {
    return items.keySet();
  }

  List<Item> itemsOf(String name) {
    return items.getOrDefault(name, List.of());
  }

  /** What is present rules out the attempts that lost against it. */
  ExpectedPins expected(String name, boolean admitsRooted) {
    List<Item> all = itemsOf(name);
    List<Item> present = all.stream().filter(item -> item.state() == State.PRESENT).toList();
    List<Pin> pins = (present.isEmpty() ? all : present).stream().map(Item::pin).toList();
    return new ExpectedPins(pins, true, !present.isEmpty(), admitsRooted);
  }

  /** Whether a rename to or from {@code name} is unconfirmed. */
  boolean isMoving(String name) {
    List<Item> all = itemsOf(name);
    return all.stream().noneMatch(item -> item.state() == State.PRESENT)
        && all.stream().anyMatch(item -> item.isMovingIn() || item.isMovingOut());
  }

  /** The next generation. */
  FileList draft() {
    long id = ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong() | 1;
    return new FileList(
        nextGeneration,
        nextGeneration + 1,
        Stream.concat(Stream.of(id), ids.stream()).limit(ANCESTORS).toList(),
        new TreeMap<>(items));
  }

  void set(String name, List<Item> next) {
    changed |= !next.equals(itemsOf(name));
    if (next.isEmpty()) {
      items.remove(name);
    } else {
      items.put(name, next);
    }
  }

  void setPresent(String name, Pin pin) {
    set(name, List.of(new Item(pin, State.PRESENT)));
  }

  /** Has the next list outrank {@code rival}, and every generation that counting has reached. */
  void skipPast(long rival) {
    nextGeneration = Math.max(Math.max(generation, rival) + 1, System.currentTimeMillis());
  }

  /** Has it stored even if no item changes. */
  void touch() {
    changed = true;
  }

  boolean isChanged() {
    return changed;
  }
}
