package org.shieldkv.hadoop.internal.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.LimitInputStream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.EncryptingStream;
import org.shieldkv.hadoop.internal.Fencing;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.pins.ListMaintenance;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.hadoop.internal.pins.WriterPin;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.LogFrames;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.internal.maintenance.FileInfo.State;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;

/** The work of {@code shield upgrade} and {@code shield anchor accept} on a root. */
final class RootPinner {
  private static final Pattern SERVER_LOG = Pattern.compile(".*/WALs/[^/]+/[^/]+");
  private static final Pattern ANY_LOG =
      Pattern.compile(
          ".*/(WALs/[^/]+|oldWALs(/[^/]+)?|recovered\\.edits|recovered\\.wals)/[^/]+(?<!\\.temp)");

  private final RootFiles root;
  private final RootRewriter rewriting;
  private final Mount mount;
  private final ListMaintenance maintenance;

  RootPinner(RootFiles root, RootRewriter rewriting) {
    this.root = root;
    this.rewriting = rewriting;
    this.mount = root.mount();
    this.maintenance = mount.names().maintenance();
  }

  void upgrade(Findings findings) throws IOException {
    mount.keys();
    List<RootFile> entries = root.surveyWhole();
    for (RootFile entry : entries) {
      if (entry.state() == State.PLAINTEXT) {
        throw new ShieldException(
            Reason.PLAINTEXT,
            Printable.of(entry.path())
                + " is not encrypted; finish the migration with 'shield encrypt', which also upgrades the root");
      }
    }
    requireNoOldServer(entries);
    for (Path folder : root.folders()) {
      maintenance.upgrade(folder);
      findings.note(Printable.of(mount.shown(folder)) + " is in format 2");
    }
    for (RootFile entry : entries) {
      // A master reads it first. It then stops if its jar is old, or if the mark has been removed.
      if (entry.path().getName().equals("hbase.version")
          && entry.info().header().filter(header -> header.version() == 1).isPresent()
          && rewriting.isSupported()) {
        rewriting.rewrite(entry, new Findings());
      }
    }
  }

  Findings accept(String reason, boolean salvages) throws IOException {
    mount.keys();
    root.requireWholeRoots();
    List<RootFile> entries = root.survey();
    requireNoOldServer(entries);
    Findings findings = new Findings();
    AuditEvent event = AuditEvent.here(AuditEvent.Action.ACCEPT, reason, "");
    if (salvages) {
      for (RootFile entry : entries) {
        if (ANY_LOG.matcher(entry.path().toUri().getPath()).matches()) {
          salvage(entry, findings);
        }
      }
    }
    for (Path folder : root.folders()) {
      for (Path changed : maintenance.accept(folder, event)) {
        findings.note(Printable.of(changed) + " counts as it is now");
      }
      record(folder, event);
    }
    return findings;
  }

  /**
   * Keeps a damaged log in {@code corrupt}, and leaves in its place what lies before the damage.
   */
  private void salvage(RootFile entry, Findings findings) throws IOException {
    FileSystem storage = mount.storage();
    Path path = entry.path();
    long intact = 0;
    try {
      Fencing.fence(storage, path);
      if (mount.isBeingWritten(path)
          || entry.state() == State.EMPTY
          || entry.state() == State.UNSUPPORTED) {
        return;
      }
      if (entry.state() == State.ENCRYPTED) {
        Verification found = RootVerifier.authenticate(mount, path);
        if (!found.isDamaged()) {
          return;
        }
        intact = found.contentBytes();
      }
    } catch (FileNotFoundException archived) {
      return;
    }
    FileStatus damaged = storage.getFileStatus(path);
    Path top =
        root.folders().stream()
            .filter(folder -> PinStorage.contains(folder, path))
            .findFirst()
            .orElseThrow();
    Path kept =
        PinStorage.child(
            new Path(top, "corrupt"), path.getName() + "." + System.currentTimeMillis());
    try (InputStream in = storage.open(path);
        FSDataOutputStream out = Rewriter.createLike(storage, damaged, kept)) {
      in.transferTo(out);
      out.hsync();
    }
    Rewriter.Form form =
        new Rewriter.Form(
            false, Optional.empty(), Optional.of(Token.random()), FileHeader.PINNED_VERSION);
    try (StoredFile file = StoredFile.open(storage, path);
        ShieldFile content = intact == 0 ? null : mount.decrypt(file)) {
      InputStream in = content == null ? InputStream.nullInputStream() : content.newInputStream();
      rewriting.replace(damaged, new LimitInputStream(in, intact), form);
    }
    findings.warn(
        entry.path(),
        "is damaged, and its edits after byte %s are given up; the whole file is kept as %s"
            .formatted(intact, Printable.of(kept)));
  }

  /** Without an anchor, this is the only audit trail. */
  private void record(Path folder, AuditEvent event) throws IOException {
    Path file = new Path(folder, "corrupt/accepted-" + System.currentTimeMillis() + ".json");
    Slot slot = new Slot(mount.settings().store(), mount.shown(folder).toString());
    WriterPin writing = mount.names().create(file, true, true);
    try (OutputStream out =
        EncryptingStream.create(mount, file, writing, () -> mount.storage().create(file))) {
      out.write((event.toJson(slot) + "\n").getBytes(UTF_8));
    }
  }

  /** Each running server has a log open, which shows whether its jar can keep the lists. */
  private void requireNoOldServer(List<RootFile> entries) throws IOException {
    for (RootFile entry : entries) {
      FileHeader header = entry.info().header().orElse(null);
      try {
        if (header != null
            && header.version() == 1
            && header.layout() == Layout.LOG
            && SERVER_LOG.matcher(entry.path().toUri().getPath()).matches()
            && mount.isBeingWritten(entry.path())
            && isOfOldServer(entry.path(), header)) {
          throw new ShieldException(
              Reason.CONFLICT,
              Printable.of(entry.path())
                  + " is open in a server with an earlier SHIELD, which cannot read format 2; restart that with the new jar first");
        }
      } catch (FileNotFoundException archived) {
        // Its successor is checked, or will be by the next run.
      }
    }
  }

  private boolean isOfOldServer(Path log, FileHeader header) throws IOException {
    try (StoredFile file = StoredFile.open(mount.storage(), log);
        LogFrames frames =
            LogFrames.open(file, log.toString(), header, mount.settings().store(), mount.keys())) {
      return frames.next()
          && !(frames.isMetadata() && frames.body()[0] == EncryptingStream.KNOWS_FORMAT_2);
    }
  }
}
