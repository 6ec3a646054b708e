package org.shieldkv.hadoop.internal.maintenance;

import org.shieldkv.internal.maintenance.Findings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.maintenance.RootFile.State;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.keys.KeyId;

/** The commands that take a root. HBase may be running for all but {@link #decrypt}. */
public final class RootCommands {
  /** Told before each file. */
  public interface Observer {
    void update(String name, long doneBytes, long totalBytes);
  }

  interface Step {
    void run(RootFile entry, Findings outcome) throws IOException;
  }

  private final RootFiles root;
  private final Mount mount;
  private final Observer observer;

  public RootCommands(RootFiles root, Observer observer) {
    this.root = root;
    this.mount = root.mount();
    this.observer = observer;
  }

  /** Holds each file to its pin, and authenticates every byte. */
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
      if (!mount.names().admitsRooted(folder)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Encrypts the plaintext files in place, and so vouches for whatever they hold. Once an HBase has
   * none left, its root is upgraded.
   */
  public Findings encrypt() throws IOException {
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      Findings outcome = rewriting.run(entry -> entry.state() == State.PLAINTEXT);
      if (outcome.problems().isEmpty() && outcome.remaining().isEmpty() && root.isOfHBase()) {
        new RootPinner(root, rewriting).upgrade(outcome);
      }
      return outcome;
    }
  }

  /** Switches roots in format 1 to format 2. */
  public Findings upgrade() throws IOException {
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      Findings outcome = new Findings();
      new RootPinner(root, rewriting).upgrade(outcome);
      return outcome;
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
      released |=
          mount
              .names()
              .maintenance()
              .release(folder, AuditEvent.here(AuditEvent.Action.RELEASE, reason, ""));
    }
    return released;
  }

  public Findings rekey(KeyChoice choice) throws IOException {
    Predicate<KeyId> active = mount.keys().underActiveMaster(mount.settings().store());
    Instant start = Instant.now();
    try (RootRewriter rewriting = new RootRewriter(root, this)) {
      return rewriting.run(
          entry -> {
            Duration age =
                Duration.between(Instant.ofEpochMilli(entry.status().getModificationTime()), start);
            return entry.key().filter(key -> choice.selects(key, age, active)).isPresent();
          });
    }
  }

  /** Writes a plaintext copy of the first folder, which appears only when it is whole. */
  public Findings decrypt(String destination) throws IOException {
    return new RootDecrypter(root, this).copyTo(destination);
  }

  void report(RootFile entry, Findings outcome, long totalBytes) {
    observer.update(entry.path().getName(), outcome.bytes(), totalBytes);
  }

  /** A file whose header cannot be read is a problem for every command, since it may be wanted. */
  Findings forEach(List<RootFile> entries, Predicate<RootFile> wanted, Step step) throws IOException {
    Findings outcome = new Findings();
    List<RootFile> chosen = new ArrayList<>();
    for (RootFile entry : entries) {
      Optional<ShieldException> problem = root.problemOf(entry);
      problem.ifPresent(outcome::add);
      if (problem.isEmpty() && wanted.test(entry)) {
        chosen.add(entry);
      }
    }
    long total = chosen.stream().mapToLong(entry -> entry.status().getLen()).sum();
    for (RootFile entry : chosen) {
      report(entry, outcome, total);
      try {
        step.run(entry, outcome);
        outcome.count(entry);
      } catch (IOException | ShieldException e) {
        outcome.add(entry, e);
      }
    }
    return outcome;
  }
}
