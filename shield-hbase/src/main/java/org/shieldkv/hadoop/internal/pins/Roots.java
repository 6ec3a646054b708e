package org.shieldkv.hadoop.internal.pins;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.pins.PinnedRoot.Mode;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.settings.AnchorLocation;
import org.shieldkv.internal.text.Printable;

/**
 * Finds the root that a path is in. HBase's own are declared by its settings, so that hiding their
 * marks achieves nothing; any other is known by its mark. Thread-safe.
 */
final class Roots implements Closeable {
  /** For so long, a folder that had no mark is taken to have none. */
  static final Duration LAG = Duration.ofSeconds(2);

  /** What a master writes first, and what the export of a snapshot does. */
  private static final Pattern FIRST_FILE =
      Pattern.compile("(.+?)/(?:(\\.tmp/hbase\\.version)|\\.hbase-snapshot(?:/.*)?)");

  /** What was found at a folder, and when. */
  private record Lookup(PinnedRoot tree, long nanos) {}

  final PinStorage storage;

  /** The logs that this process has flushed, with the last pin that is not in their list. */
  final Map<Path, Pin> openLogs = new ConcurrentHashMap<>();

  private final AnchorConfig anchorConfig;
  private final PinnedRoot outside;
  private final Set<Path> declared = ConcurrentHashMap.newKeySet();

  /** Those that have no mark, and become roots in format 2 if they hold no file yet. */
  private final Set<Path> candidates = ConcurrentHashMap.newKeySet();

  private final Map<Path, Long> lastUsedInFormat1 = new ConcurrentHashMap<>();
  private final Map<Path, PinnedRoot> strict = new ConcurrentHashMap<>();
  private final LruCache<Path, Lookup> others = new LruCache<>(10_000);
  private @Nullable Anchor anchor;

  Roots(PinStorage storage) {
    this.storage = storage;
    this.anchorConfig = AnchorConfig.of(storage.settings());
    this.outside = unpinned(storage.fs().makeQualified(new Path("/")), Mode.UNPINNED);
    if (AnchorConfig.locationIn(storage.settings()).orElse(null)
        instanceof AnchorLocation.UnderTpm) {
      throw new ShieldException(
          Reason.SETTINGS, "A TPM cannot anchor HBase's many folders; set shield.anchor=zk://…");
    }
  }

  void declare(Path root) {
    declared.add(root);
  }

  boolean isOutside(PinnedRoot tree) {
    return tree.equals(outside);
  }

  PinnedRoot of(Path path) throws IOException {
    Path own =
        declared.stream()
            .filter(root -> PinStorage.contains(root, path))
            .min(Comparator.comparingInt(Path::depth))
            .orElse(null);
    PinnedRoot named = own == null ? null : lookUp(own, false);
    if (named != null && named.mode != Mode.UNPINNED) {
      return named;
    }
    for (Path folder = path; folder != null; folder = folder.getParent()) {
      PinnedRoot tree =
          named != null || (folder.equals(path) && !candidates.contains(path))
              ? remembered(folder)
              : lookUp(folder, false);
      if (tree != null
          && (tree.mode != Mode.UNPINNED || (named == null && candidates.contains(folder)))) {
        return tree;
      }
    }
    return named == null ? outside : named;
  }

  /** Like {@link #of}, but it asks the storage about each folder. */
  PinnedRoot search(Path path) throws IOException {
    for (Path folder = path; folder != null; folder = folder.getParent()) {
      lookUp(folder, true);
    }
    return of(path);
  }

  /** Whether an upgrade has begun since {@code before} was found. */
  PinnedRoot refresh(PinnedRoot before) throws IOException {
    return before.admitsRooted() || isOutside(before) ? before : lookUp(before.root, true);
  }

  /** Like {@link #of}, for something that is about to be created. A new root gets its mark. */
  PinnedRoot toCreate(Path path) throws IOException {
    PinnedRoot tree = of(path);
    Matcher first = FIRST_FILE.matcher(path.toUri().getPath());
    if (isOutside(tree) && first.matches()) {
      Path root = storage.fs().makeQualified(new Path(null, null, first.group(1)));
      (first.group(2) == null ? candidates : declared).add(root);
      others.remove(root);
      tree = of(path);
    }
    if (tree.mode != Mode.UNPINNED
        || isOutside(tree)
        || path.equals(tree.root)
        || hasFiles(tree.root)) {
      return tree;
    }
    Path root = tree.root;
    if (search(path).mode == Mode.UNPINNED) {
      storage.fs().mkdirs(root);
      boolean hasFolders =
          Stream.of(storage.fs().listStatus(root)).anyMatch(FileStatus::isDirectory);
      new RootMarker(Token.random(), true).publish(storage, root);
      PinnedRoot made = lookUp(root, true);
      if (hasFolders && made.isPinned()) {
        ListMaintenance.adoptBelow(made.in(Mode.UPGRADING), root);
      }
    }
    return of(path);
  }

  /** After this process has moved or deleted {@code path}, or changed the mark of a root there. */
  void forget(Path path) {
    strict.keySet().removeIf(root -> PinStorage.contains(path, root));
    lastUsedInFormat1.keySet().removeIf(root -> PinStorage.contains(path, root));
    others.remove(path);
  }

  /** Makes no call to the anchor. */
  synchronized RootAnchor anchorOf(Path root) {
    if (anchor == null) {
      anchor = anchorConfig.openAnchor().orElse(null);
    }
    String cluster =
        anchorConfig
            .defaultName()
            .filter(name -> !name.isEmpty())
            .orElse(
                Objects.requireNonNullElse(root.toUri().getAuthority(), "")
                    .toLowerCase(Locale.ROOT));
    return new RootAnchor(
        anchor,
        new Slot(storage.settings().store(), "hbase:" + cluster + root.toUri().getPath()),
        anchorConfig.window());
  }

  @Override
  public synchronized void close() {
    if (anchor != null) {
      anchor.close();
    }
  }

  private @Nullable PinnedRoot remembered(Path folder) throws IOException {
    Lookup last = others.get(folder);
    return strict.containsKey(folder) || (last != null && last.tree().mode != Mode.UNPINNED)
        ? lookUp(folder, false)
        : null;
  }

  private PinnedRoot lookUp(Path folder, boolean again) throws IOException {
    PinnedRoot known = strict.get(folder);
    if (known != null && (!again || declared.contains(folder))) {
      return known;
    }
    Lookup last = others.get(folder);
    long now = System.nanoTime();
    if (known == null && last != null && !again && now - last.nanos() < LAG.toNanos()) {
      return last.tree();
    }
    PinnedRoot tree = treeAt(folder, known != null ? known : last == null ? null : last.tree());
    if (tree.mode == Mode.STRICT) {
      return strict.merge(
          folder, tree, (one, other) -> one.token().matches(other.token()) ? one : other);
    }
    if (known != null) {
      strict.remove(folder, known);
    }
    others.put(folder, new Lookup(tree, now));
    return tree;
  }

  /** Returns {@code before} if nothing has changed. */
  private PinnedRoot treeAt(Path folder, @Nullable PinnedRoot before) throws IOException {
    RootMarker mark = markOf(folder).orElse(null);
    boolean hasFiles =
        (mark == null || !mark.isOn()) && declared.contains(folder) && hasFiles(folder);
    if (hasFiles && mark == null && !lastUsedInFormat1.containsKey(folder)) {
      // Another server may have made the root just now.
      mark = markOf(folder).orElse(null);
    }
    if (mark != null && mark.isOn()) {
      requireLater(folder, mark);
      return new PinnedRoot(
          folder, Mode.STRICT, mark.token(), storage, anchorOf(folder, mark.token()));
    }
    if (declared.contains(folder)) {
      requireNoAnchor(folder, hasFiles);
    }
    if (hasFiles) {
      lastUsedInFormat1.put(folder, System.currentTimeMillis());
    }
    if (mark == null || mark.hasLapsed()) {
      Mode mode = mark == null ? Mode.UNPINNED : Mode.LAPSED;
      return before != null && before.mode == mode ? before : unpinned(folder, mode);
    }
    return before != null && before.adopts() && before.token().matches(mark.token())
        ? before
        : new PinnedRoot(folder, Mode.UPGRADING, mark.token(), storage, RootAnchor.OFF);
  }

  private Optional<RootMarker> markOf(Path folder) throws IOException {
    try {
      // A look costs less than a failed open, which the NameNode logs.
      if (storage.stat(new Path(folder, PinStorage.MARK)).isEmpty()) {
        return Optional.empty();
      }
    } catch (AccessControlException isNoFolderOrNotOurs) {
      return Optional.empty();
    }
    return RootMarker.read(storage, folder);
  }

  /** Otherwise an attacker could hide the mark, and have forged files pinned when it is back. */
  private void requireLater(Path root, RootMarker mark) {
    if (mark.writtenMillis() + PinStorage.ABANDONED.toMillis()
        < lastUsedInFormat1.getOrDefault(root, 0L)) {
      throw new ShieldException(
          Reason.DAMAGED,
          Printable.of(root)
              + " has long been in format 2, but its mark was hidden from this process; restart it");
    }
  }

  private RootAnchor anchorOf(Path root, Token token) throws IOException {
    if (!anchorConfig.isOn()) {
      return RootAnchor.OFF;
    }
    RootAnchor rootAnchor = anchorOf(root);
    if (rootAnchor.rootFingerprint().isEmpty()) {
      if (!declared.contains(root)) {
        return RootAnchor.OFF;
      }
      if (storage.hiddenIn(root).stream().noneMatch(name -> name.startsWith(PinStorage.LIST))) {
        rootAnchor.claim(token);
      }
    }
    Optional<String> known = rootAnchor.rootFingerprint();
    if (!known.equals(Optional.of(token.fingerprint()))) {
      throw RootAnchor.rollback(
          root, "the root that the anchor knows", known.isEmpty() ? "no record of any" : "another");
    }
    return rootAnchor;
  }

  private void requireNoAnchor(Path root, boolean hasFiles) throws IOException {
    if (!anchorConfig.isOn()) {
      return;
    }
    boolean isKnown = anchorOf(root).rootFingerprint().isPresent();
    // Another server may be making the root just now.
    if ((isKnown || hasFiles) && markOf(root).filter(RootMarker::isOn).isEmpty()) {
      throw isKnown
          ? RootAnchor.rollback(root, "the root that the anchor knows", "none, or one in format 1")
          : new ShieldException(
              Reason.SETTINGS,
              Printable.of(root)
                  + " is in format 1, which no anchor covers; run 'shield upgrade' on it");
    }
  }

  /** If so, a root without a mark is in format 1. */
  private boolean hasFiles(Path root) throws IOException {
    if (lastUsedInFormat1.containsKey(root)) {
      return true;
    }
    try {
      for (RemoteIterator<LocatedFileStatus> files = storage.fs().listFiles(root, true);
          files.hasNext(); ) {
        if (!PinStorage.isHidden(files.next().getPath())) {
          return true;
        }
      }
      return false;
    } catch (FileNotFoundException e) {
      // A folder that has gone during the walk shows that the root is in use.
      return storage.stat(root).isPresent();
    } catch (AccessControlException asTheClientOfABulkLoad) {
      return true;
    }
  }

  private PinnedRoot unpinned(Path root, Mode mode) {
    return new PinnedRoot(root, mode, null, storage, RootAnchor.OFF);
  }
}
