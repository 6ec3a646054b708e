package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.text.Printable;

/**
 * Stores the next generation of a list. Of the processes that try at once, the one that first gets
 * the file's name wins, and the others start again. Threads that wait together share a generation.
 */
final class ListWriter {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int MAX_PAUSE_EXPONENT = 9;

  /** It may be applied to several drafts. If it refuses, it does so before it changes one. */
  interface Change {
    void apply(FileList draft) throws IOException;
  }

  private static final class Request {
    final Change change;
    boolean isDone;
    @Nullable IOException refusal;

    Request(Change change) {
      this.change = change;
    }
  }

  private final PinnedRoot tree;
  private final PinStorage storage;

  /** The requests for each folder. A queue's lock is held while they are stored. */
  private final Map<Path, Queue<Request>> queues = new ConcurrentHashMap<>();

  ListWriter(PinnedRoot tree) {
    this.tree = tree;
    this.storage = tree.storage;
  }

  /**
   * When it returns, the change is durable and anchored. The result is that list, or a later one.
   */
  void update(Path folder, Change change) throws IOException {
    Request own = new Request(change);
    Queue<Request> queue =
        queues.compute(
            folder,
            (any, found) -> {
              Queue<Request> joined = found == null ? new ConcurrentLinkedQueue<>() : found;
              joined.add(own);
              return joined;
            });
    synchronized (queue) {
      try {
        if (!own.isDone) {
          // After a failure, which may be this thread's interrupt, the others try for themselves.
          List<Request> batch = queue.stream().filter(one -> !one.isDone).toList();
          store(folder, batch);
          batch.forEach(one -> one.isDone = true);
        }
      } finally {
        queue.remove(own);
        queues.computeIfPresent(folder, (any, found) -> found.isEmpty() ? null : found);
      }
      if (own.refusal != null) {
        throw own.refusal;
      }
    }
  }

  /** Gives a folder whose list is lost or damaged an empty one. */
  void restart(Path folder, Pin pin) throws IOException {
    long newest = ListReader.newestAmong(storage.hiddenIn(folder), ListReader.prefixOf(pin));
    publish(folder, pin, FileList.restartedAfter(newest).draft());
  }

  private void store(Path folder, List<Request> batch) throws IOException {
    long start = System.nanoTime();
    ListReader.Listing published = null;
    for (int losses = 0; System.nanoTime() - start < PATIENCE.toNanos(); ) {
      ListReader.Listing now = tree.lists.readAfter(folder, published);
      if (!now.anchored().admits(now.list())) {
        // An accept must not lower the anchor, or the lists that it gives up could come back.
        FileList draft = now.list().draft();
        draft.skipPast(now.anchored().generation());
        publish(folder, now.pin(), draft);
        continue;
      }
      // Nothing is built on a list that the anchor could still give up for a rival.
      if (!tree.rootAnchor.advance(now.pin(), now.anchored(), now.list())) {
        continue;
      }
      // A name that an old generation has freed can be won too, so winning is no proof.
      FileList draft =
          published != null && now.list().includes(published.list())
              ? null
              : draftOf(folder, now.list(), batch);
      if (draft == null || (!draft.isChanged() && now.list().generation() > 0)) {
        tidy(folder, now);
        return;
      }
      published =
          publish(folder, now.pin(), draft)
              ? new ListReader.Listing(now.pin(), draft, now.anchored(), now.hidden())
              : null;
      if (published == null) {
        PinStorage.pause(
            ThreadLocalRandom.current().nextLong(4L << Math.min(losses++, MAX_PAUSE_EXPONENT)));
      }
    }
    throw new IOException("Others have kept changing the list of " + Printable.of(folder));
  }

  private FileList draftOf(Path folder, FileList list, List<Request> batch) throws IOException {
    FileList draft = list.draft();
    tree.listed.settle(folder, draft);
    for (Request request : batch) {
      try {
        request.refusal = null;
        request.change.apply(draft);
      } catch (FileNotFoundException | PathIsNotEmptyDirectoryException refusal) {
        request.refusal = refusal;
      }
    }
    return draft;
  }

  private boolean publish(Path folder, Pin pin, FileList list) throws IOException {
    Path file = new Path(folder, ListReader.prefixOf(pin) + list.generation());
    return storage.publish(file, PinStorage.Kind.LIST, pin.token(), list.toBytes());
  }

  private void tidy(Path folder, ListReader.Listing now) throws IOException {
    String prefix = ListReader.prefixOf(now.pin());
    for (String name : now.hidden()) {
      long generation = ListReader.generationOf(name, prefix);
      boolean isOfOtherFolder = generation == 0 && name.startsWith(PinStorage.LIST);
      if ((generation > 0 && generation < now.list().generation())
          || (isOfOtherFolder && tree.adopts())) {
        storage.fs().delete(PinStorage.child(folder, name), false);
      } else if (isOfOtherFolder || name.startsWith(PinStorage.TEMPORARY + "-")) {
        storage.deleteIfAbandoned(PinStorage.child(folder, name));
      }
    }
    if (!now.pin().isFinal() && !folder.equals(tree.root)) {
      tree.listed.arrived(folder, new Pin(Pin.Kind.FOLDER, now.pin().token(), 0));
    }
  }
}
