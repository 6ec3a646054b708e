package org.shieldkv.hadoop.internal.pins;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.format.Token;

/** Keeps the pin of a file up with its writer, who calls these methods in their order. */
public final class WriterPin {
  private final Roots roots;
  private final PinnedRoot tree;
  private final Path path;
  private final boolean replaces;
  private Pin pin;
  private RootAnchor.@Nullable LogLength anchored;
  private volatile boolean hasFlushed;
  private volatile boolean hasGrown;

  WriterPin(Roots roots, PinnedRoot tree, Path path, boolean replaces) {
    this.roots = roots;
    this.tree = tree;
    this.path = path;
    this.replaces = replaces;
    this.pin = new Pin(Pin.Kind.NEW_FILE, Token.random(), 0);
  }

  /** The token that marks a file as one that may be read only where it is pinned. */
  public Optional<Token> rootedToken() {
    return Optional.of(pin.token()).filter(any -> tree.admitsRooted());
  }

  /** Whether servers that know only format 1 may read it. */
  public boolean isInOldRoot() {
    return !roots.isOutside(tree) && !tree.admitsRooted();
  }

  /** Whether the storage may make the folders above it, since they need no lists. */
  public boolean mayMakeFolders() {
    return !tree.isPinned() || Zone.isInPool(tree.relative(path));
  }

  /** Whether its length will be in a list, which is durable, and so must its content be. */
  public boolean isListed() {
    return tree.isListed(path);
  }

  /** Before the stored file is created. */
  public void begin(Token token) throws IOException {
    pin = new Pin(Pin.Kind.NEW_FILE, token, 0);
    if (!roots.isOutside(tree)) {
      tree.pinsOf(path).creating(path, pin, replaces);
    }
    if (tree.rootAnchor.isOn() && isListed()) {
      anchored = tree.rootAnchor.new LogLength(path, pin);
    }
  }

  /** After each flush, from any thread. */
  public void flushed(long length) throws IOException {
    if (hasGrown) {
      roots.openLogs.computeIfPresent(path, (any, last) -> last.and(open(length)));
    } else if (!hasFlushed && isInOldRoot()) {
      // An upgrade may have found it before its header came.
      record(open(length));
    }
    hasFlushed = true;
    if (anchored != null) {
      anchored.flushed(length);
    }
  }

  /**
   * Before a log takes more than its first flush, which under HBase is its header. The log that it
   * follows is then complete, so no list admits this one's edits without that one's length.
   */
  public void grows(long flushedLength) throws IOException {
    if (!roots.isOutside(tree)) {
      record(open(flushedLength));
      roots.openLogs.put(path, open(flushedLength));
      hasGrown = true;
    }
  }

  public void closed(long length) throws IOException {
    if (roots.isOutside(tree)) {
      return;
    }
    record(Pin.closed(pin.token(), length));
    roots.openLogs.remove(path);
    if (anchored != null && hasFlushed) {
      anchored.end();
      tree.rootAnchor.forget(pin);
    }
  }

  private Pin open(long length) {
    return new Pin(Pin.Kind.OPEN_FILE, pin.token(), length);
  }

  private void record(Pin now) throws IOException {
    Map<Path, Pin> siblings = new HashMap<>(roots.openLogs);
    siblings
        .keySet()
        .removeIf(other -> other.equals(path) || !other.getParent().equals(path.getParent()));
    roots.refresh(tree).pinsOf(path).written(path, now, siblings);
  }
}
