package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.pins.PinnedRoot.Mode;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;

/** The work on whole roots: checking all lists, and making them agree with the files. */
public final class ListMaintenance {
  private static final int MAX_PASSES = 20;
  private static final Duration RENEWAL = PinStorage.ABANDONED.dividedBy(5);

  private interface Visitor {
    void visit(Path path, CheckedFile found) throws IOException;
  }

  private final Roots roots;
  private final PinStorage storage;

  ListMaintenance(Roots roots) {
    this.roots = roots;
    this.storage = roots.storage;
  }

  /** Whether a mark above {@code path} says that it is in a root. It needs no key. */
  public boolean isBelowMark(Path path) throws IOException {
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (hasMark(above)) {
        return true;
      }
    }
    return false;
  }

  public boolean hasMark(Path folder) throws IOException {
    return storage.stat(new Path(folder, PinStorage.MARK)).isPresent();
  }

  /** Whether only the process that has written it can check it, and nobody else reads it. */
  public boolean isScratch(Path file) throws IOException {
    PinnedRoot tree = roots.of(file);
    return !roots.isOutside(tree) && tree.zoneOf(file) == Zone.SCRATCH;
  }

  /** Stores a folder's list under a new key. */
  public void renewList(Path folder) throws IOException {
    PinnedRoot tree = roots.search(folder);
    if (tree.isListed(folder)) {
      tree.listed.renew(folder);
    }
    String own = tree.isListed(folder) ? ListReader.prefixOf(tree.lists.read(folder).pin()) : null;
    for (String name : storage.hiddenIn(folder)) {
      // These are of an unfinished upgrade, or of a folder that had this name before.
      if (tree.mode != Mode.UNPINNED
          && name.startsWith(PinStorage.LIST)
          && (own == null || !name.startsWith(own))) {
        storage.fs().delete(PinStorage.child(folder, name), false);
      }
    }
  }

  /**
   * Gives a root in format 1 its pins, while HBase runs. Its servers notice the mark, and from then
   * on keep the lists themselves.
   */
  public void upgrade(Path root) throws IOException {
    RootAnchor rootAnchor = roots.anchorOf(root);
    if (RootMarker.read(storage, root).filter(RootMarker::isOn).isPresent()) {
      return;
    }
    if (rootAnchor.rootFingerprint().isPresent()) {
      throw RootAnchor.rollback(root, "the root that the anchor knows", "one in format 1");
    }
    Token token = pinAll(root, Mode.UPGRADING).token();
    if (rootAnchor.isOn()) {
      walk(
          new PinnedRoot(root, Mode.STRICT, token, storage, rootAnchor),
          root,
          (path, found) -> {},
          true);
      rootAnchor.claim(token);
    }
  }

  /** Makes the files as they are the ones that count, and returns those whose pins have changed. */
  public Set<Path> accept(Path root, AuditEvent event) throws IOException {
    RootAnchor rootAnchor = roots.anchorOf(root);
    rootAnchor.audit(event);
    Optional<RootMarker> mark = Optional.empty();
    try {
      mark = RootMarker.read(storage, root).filter(RootMarker::isOn);
    } catch (ShieldException e) {
      ExpectedPins.rethrowUnlessMismatch(e);
    }
    Token token = mark.isPresent() ? mark.get().token() : pinAll(root, Mode.ACCEPTING).token();
    PinnedRoot tree = new PinnedRoot(root, Mode.ACCEPTING, token, storage, rootAnchor);
    walk(tree, root, (path, found) -> inspect(tree, path), true);
    rootAnchor.impose(token);
    roots.forget(root);
    return new TreeSet<>(tree.adopted);
  }

  /** Returns false if the anchor has no record of it. */
  public boolean release(Path root, AuditEvent event) {
    return roots.anchorOf(root).release(event);
  }

  /** Pins what is below {@code folder} and has no pin yet. */
  static void adoptBelow(PinnedRoot tree, Path folder) throws IOException {
    walk(tree, folder, (path, found) -> adoptFile(tree, path), true);
  }

  static void adoptAt(PinnedRoot tree, Path path) throws IOException {
    try {
      if (tree.find(path).status().isDirectory()) {
        adoptBelow(tree, path);
      } else {
        inspect(tree, path);
      }
    } catch (FileNotFoundException gone) {
      // Looking for it has dropped its pin.
    }
  }

  /** The pins at and below {@code path} that the anchor may have records of. */
  static List<Pin> anchoredAt(PinnedRoot tree, Path path, List<Pin> pins) throws IOException {
    if (!tree.rootAnchor.isOn()) {
      return List.of();
    }
    List<Pin> all = new ArrayList<>(pins);
    if (pins.stream().anyMatch(Pin::isFolder)) {
      walk(tree, path, (below, found) -> all.addAll(found.pins()), false);
    }
    all.removeIf(pin -> pin.kind() == Pin.Kind.CLOSED_FILE);
    return all;
  }

  private RootMarker pinAll(Path root, Mode mode) throws IOException {
    Token token = Token.random();
    new RootMarker(token, false).replace(storage, root);
    PinStorage.pause(Roots.LAG.toMillis());
    PinnedRoot tree = new PinnedRoot(root, mode, token, storage, RootAnchor.OFF);
    AtomicLong renewed = new AtomicLong(System.currentTimeMillis());
    Visitor visitor =
        (path, found) -> {
          renew(root, token, renewed, false);
          if (found.status().isFile()) {
            adoptFile(tree, path);
          }
        };
    // A folder that HBase moves during one pass may be missed by it.
    int passes = 0;
    do {
      if (passes++ == MAX_PASSES) {
        throw new ShieldException(
            Reason.CONFLICT,
            "Something keeps changing %s without pins; give every server the new jar, and run this again"
                .formatted(Printable.of(root)));
      }
      tree.adopted.clear();
      walk(tree, root, visitor, true);
    } while (!tree.adopted.isEmpty());
    renew(root, token, renewed, true);
    RootMarker mark = new RootMarker(token, true);
    mark.replace(storage, root);
    roots.forget(root);
    return mark;
  }

  /** Once the mark has lapsed, the servers have stopped keeping the lists. */
  private void renew(Path root, Token token, AtomicLong renewed, boolean atOnce)
      throws IOException {
    long age = System.currentTimeMillis() - renewed.get();
    if (age < RENEWAL.toMillis() && !atOnce) {
      return;
    }
    if (age > PinStorage.ABANDONED.toMillis() / 2
        || RootMarker.read(storage, root).filter(mark -> mark.token().matches(token)).isEmpty()) {
      throw new ShieldException(
          Reason.CONFLICT, "This upgrade has stalled, or another has begun; run one again");
    }
    renewed.set(System.currentTimeMillis());
    new RootMarker(token, false).replace(storage, root);
  }

  /** Listing a folder has pinned the files that its list names. */
  private static void adoptFile(PinnedRoot tree, Path path) throws IOException {
    if (tree.zoneOf(path) == Zone.VOUCHED) {
      inspect(tree, path);
    }
  }

  private static void inspect(PinnedRoot tree, Path path) throws IOException {
    try {
      if (tree.zoneOf(path) != Zone.SCRATCH) {
        tree.pinsOf(path).checked(path, expected -> tree.inspect(path, expected));
      }
    } catch (FileNotFoundException goneOrFolder) {
      // Nothing is there to pin.
    } catch (ShieldException e) {
      // It stays unreadable, and 'shield verify' names it.
      tree.rethrowUnlessAccepted(e);
    }
  }

  /** With {@code completes}, each folder gets a list if it has none, and that is anchored. */
  private static void walk(PinnedRoot tree, Path folder, Visitor visitor, boolean completes)
      throws IOException {
    List<CheckedFile> children;
    try {
      if (completes && tree.isListed(folder)) {
        complete(tree, folder);
      }
      children = tree.list(folder);
    } catch (FileNotFoundException gone) {
      return;
    }
    for (CheckedFile child : children) {
      Path path = PinStorage.child(folder, child.status().getPath().getName());
      visitor.visit(path, child);
      if (child.status().isDirectory()) {
        walk(tree, path, visitor, completes);
      }
    }
  }

  private static void complete(PinnedRoot tree, Path folder) throws IOException {
    try {
      tree.listed.requireList(folder);
    } catch (ShieldException e) {
      tree.rethrowUnlessAccepted(e);
      tree.adopted.add(folder);
      tree.listed.writer.restart(folder, tree.find(folder).pins().get(0));
      tree.listed.requireList(folder);
    }
  }
}
