package org.shieldkv.hadoop.internal.maintenance;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileInfo.State;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;

/** The commands that take a root. HBase may be running for all but {@link #decrypt}. */
public record RootCommands(RootFiles root, FileLoop.Observer observer) implements FileSet {

  @Override
  public String name() {
    return root.mount().shown(root.folders().get(0)).toString();
  }

  @Override
  public ConfiguredKeySource keys() throws IOException {
    return root.mount().keys();
  }

  @Override
  public Inventory list() throws IOException {
    return new Inventory(
        root.surveyWithPins().stream().map(RootFile::info).toList(), List.of(), List.of());
  }

  @Override
  public List<FileInfo> listOrFail() throws IOException {
    // A file that HBase moves during one survey may be missed by it.
    List<RootFile> entries =
        Stream.concat(root.surveyWhole().stream(), root.surveyWhole().stream()).toList();
    List<FileInfo> files = entries.stream().map(RootFile::info).toList();
    for (FileInfo file : files) {
      // A header that cannot be read may name the key, and may yet be mended.
      if (file.problem().isPresent() && file.bytes() > 0) {
        throw file.problem().get();
      }
    }
    root.requireRootsOrEncrypted(entries);
    return files;
  }

  @Override
  public Findings verify() throws IOException {
    return new RootVerifier(root, this).run(true);
  }

  /** Only holds each file to its pin. */
  public Findings check() throws IOException {
    return new RootVerifier(root, this).run(false);
  }

  /** Whether all of the folders are in format 2. */
  public boolean isPinned() throws IOException {
    for (Path folder : root.folders()) {
      if (!root.mount().names().admitsRooted(folder)) {
        return false;
      }
    }
    return true;
  }

  /** Once an HBase has no plaintext left, its root is upgraded. */
  @Override
  public Findings encrypt() throws IOException {
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      Findings findings = rewriting.run(entry -> entry.state() == State.PLAINTEXT);
      if (findings.isComplete() && root.isOfHBase()) {
        new RootPinner(root, rewriting).upgrade(findings);
      }
      return findings;
    }
  }

  /** Switches roots in format 1 to format 2. */
  public Findings upgrade() throws IOException {
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      Findings findings = new Findings();
      new RootPinner(root, rewriting).upgrade(findings);
      return findings;
    }
  }

  /**
   * Makes the files as they are the ones that count.
   *
   * @param salvages whether each damaged log is first cut where its damage begins
   */
  public Findings accept(String reason, boolean salvages) throws IOException {
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      return new RootPinner(root, rewriting).accept(reason, salvages);
    }
  }

  /** Returns false if the anchor has a record of none of the folders. */
  public boolean release(String reason) {
    boolean released = false;
    for (Path folder : root.folders()) {
      AuditEvent event = AuditEvent.here(AuditEvent.Action.RELEASE, reason, "");
      released |= root.mount().names().maintenance().release(folder, event);
    }
    return released;
  }

  @Override
  public Findings rekey(KeyChoice choice) throws IOException {
    Predicate<FileInfo> chosen = choice.under(root.mount().keys(), root.mount().settings().store());
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      return rewriting.run(entry -> chosen.test(entry.info()));
    }
  }

  /** Of the first folder. */
  @Override
  public Findings decrypt(String destination) throws IOException {
    return new RootDecrypter(root, this).copyTo(destination);
  }

  FileLoop<RootFile> loopOver(List<RootFile> files) {
    return new FileLoop<>(files, RootFile::path, file -> file.info().bytes(), observer);
  }
}
