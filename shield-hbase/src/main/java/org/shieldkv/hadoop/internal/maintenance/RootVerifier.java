package org.shieldkv.hadoop.internal.maintenance;

import org.shieldkv.internal.maintenance.Findings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.maintenance.RootFile.State;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Verification;

/** The work of {@code shield verify} and {@code shield anchor status} on a root. */
final class RootVerifier {
  private final RootFiles root;
  private final RootCommands commands;
  private final Mount mount;

  RootVerifier(RootFiles root, RootCommands commands) {
    this.root = root;
    this.commands = commands;
    this.mount = root.mount();
  }

  static Verification authenticate(Mount mount, Path path) throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), path)) {
      return ShieldFile.verify(
          file.streaming(), file.name(), mount.settings().store(), mount.keys());
    }
  }

  /** It holds each file to its pin and, with {@code readsAll}, authenticates every byte. */
  Findings run(boolean readsAll) throws IOException {
    mount.keys();
    Findings outcome = new Findings();
    root.checkLists(outcome);
    List<RootFile> entries = root.survey();
    long total = entries.stream().mapToLong(entry -> entry.status().getLen()).sum();
    for (RootFile entry : entries) {
      commands.report(entry, outcome, total);
      try {
        verify(entry, readsAll, outcome);
      } catch (FileNotFoundException e) {
        outcome.warn(entry, "was moved or deleted meanwhile");
      } catch (IOException | ShieldException e) {
        outcome.add(entry, e);
      }
    }
    return outcome;
  }

  private void verify(RootFile entry, boolean readsAll, Findings outcome) throws IOException {
    Path path = entry.path();
    if (root.isScratch(path)) {
      if (entry.state() != State.EMPTY) {
        outcome.warn(entry, "is unfinished");
      }
      return;
    }
    boolean isPinned = mount.names().isPinned(path);
    boolean isOpen = mount.isBeingWritten(path);
    boolean hasListedPin = isPinned && !mount.names().find(path, false).pins().isEmpty();
    if (isOpen
        && !hasListedPin
        && (isPinned || entry.state() == State.OPEN || FileNames.isWriteOnce(path))) {
      outcome.warn(entry, "is unfinished");
      return;
    }
    if (isPinned) {
      try (ContentStream content = ContentStream.open(mount, path, false)) {
        if (content.header().isEmpty()) {
          if (content.pin().kind() == Pin.Kind.NEW_FILE) {
            outcome.warn(entry, "is unfinished");
          }
          return;
        }
      }
    } else if (entry.problem().isPresent()) {
      throw entry.problem().get();
    } else if (entry.state() == State.EMPTY) {
      return;
    }
    if (readsAll) {
      readAll(entry, isPinned, isOpen, outcome);
    }
    outcome.count(entry);
  }

  private void readAll(RootFile entry, boolean isPinned, boolean isOpen, Findings outcome)
      throws IOException {
    Verification found = authenticate(mount, entry.path());
    found
        .damage()
        .forEach(damage -> outcome.add(new ShieldException(Reason.DAMAGED, damage.message())));
    if (found.isDamaged()) {
      return;
    }
    if (!isPinned && !isOpen) {
      ContentStream.open(mount, entry.path(), false).close();
    }
    if (!found.sealed() || found.unreadableBytes() > 0) {
      outcome.warn(entry, "is a log that is open, or was cut short");
    }
  }
}
