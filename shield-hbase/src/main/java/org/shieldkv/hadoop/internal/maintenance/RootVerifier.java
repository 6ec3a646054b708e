package org.shieldkv.hadoop.internal.maintenance;

import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.internal.maintenance.FileInfo.State;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.Findings;

/** The work of {@code shield verify} and {@code shield anchor status} on a root. */
record RootVerifier(RootFiles root, RootCommands commands) {

  static Verification authenticate(Mount mount, Path path) throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), path)) {
      return ShieldFile.verify(
          file.streaming(), file.name(), mount.settings().store(), mount.keys());
    }
  }

  /** It holds each file to its pin and, with {@code readsAll}, authenticates every byte. */
  Findings run(boolean readsAll) throws IOException {
    root.mount().keys();
    Findings findings = new Findings();
    root.checkLists(findings);
    FileLoop.Step<RootFile> step =
        (entry, own, position) -> {
          try {
            verify(entry, readsAll, own);
          } catch (FileNotFoundException e) {
            own.warn(entry.path(), "was moved or deleted meanwhile");
          } catch (IOException | ShieldException e) {
            own.addProblem(entry.path(), e);
          }
        };
    return findings.addAll(commands.loopOver(root.survey()).inParallel(step));
  }

  private void verify(RootFile entry, boolean readsAll, Findings findings) throws IOException {
    Mount mount = root.mount();
    Path path = entry.path();
    if (root.isScratch(path)) {
      if (entry.state() != State.EMPTY) {
        findings.warn(entry.path(), "is unfinished");
      }
      return;
    }
    boolean isPinned = mount.names().isPinned(path);
    boolean isOpen = mount.isBeingWritten(path);
    boolean hasListedPin = isPinned && !mount.names().find(path, false).pins().isEmpty();
    if (isOpen
        && !hasListedPin
        && (isPinned || entry.state() == State.OPEN || FileNames.isWriteOnce(path))) {
      findings.warn(entry.path(), "is unfinished");
      return;
    }
    if (isPinned) {
      try (ContentStream content = ContentStream.open(mount, path, false)) {
        if (content.header().isEmpty()) {
          if (content.pin().kind() == Pin.Kind.NEW_FILE) {
            findings.warn(entry.path(), "is unfinished");
          }
          return;
        }
      }
    } else if (entry.info().problem().isPresent()) {
      throw entry.info().problem().get();
    } else if (entry.state() == State.EMPTY) {
      return;
    }
    if (readsAll) {
      readAll(entry, isPinned, isOpen, findings);
    }
    findings.count(entry.path(), entry.info().bytes());
  }

  private void readAll(RootFile entry, boolean isPinned, boolean isOpen, Findings findings)
      throws IOException {
    Verification found = authenticate(root.mount(), entry.path());
    findings.addDamage(entry.path(), found);
    if (found.isDamaged()) {
      return;
    }
    if (!isPinned && !isOpen) {
      ContentStream.open(root.mount(), entry.path(), false).close();
    }
    if (!found.sealed() || found.unreadableBytes() > 0) {
      findings.warn(entry.path(), "is a log that is open, or was cut short");
    }
  }
}
