package org.shieldkv.rocksdb;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.MaintenanceDriver;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.internal.maintenance.MaintenanceContext;

/**
 * Encrypts, rekeys, verifies and decrypts whole databases; {@code docs/reference/maintenance.md}
 * has the procedures.
 *
 * <p>The work is done on files and keeps their content, so it needs none of the application's
 * comparators or merge operators. An operation may be interrupted at any point, also by power loss;
 * running it again finishes it. Run one at a time on a database: a second cannot damage it, but may
 * fail the first. Files are worked on by as many threads as there are processors.
 *
 * <p>Except for {@link #decrypt}, a location may also be a folder with any number of databases,
 * backup folders and loose SHIELD files below it.
 *
 * <pre>{@code
 * try (Maintenance maintenance = Maintenance.open(settings)) {
 *   Report report = maintenance.encrypt(Location.of(path), Progress.NONE);
 * }
 * }</pre>
 *
 * <p>What stops an operation is a {@link ShieldException}. What concerns one file is in the {@link
 * Report}, so check {@link Report#isComplete}.
 */
public final class Maintenance implements AutoCloseable {

  private final MaintenanceContext context;

  private interface Operation {
    Findings run(MaintenanceDriver driver) throws IOException;
  }

  private Maintenance(ShieldSettings settings) {
    context = new MaintenanceContext(settings, true);
    context.keys();
  }

  /** Opens the key sources that the settings name. */
  public static Maintenance open(ShieldSettings settings) {
    return new Maintenance(settings);
  }

  /**
   * Encrypts the plaintext files of a database in place. It vouches for whatever an unencrypted
   * database holds, so use it only on storage that has been trusted so far. In an encrypted one, a
   * plaintext log, manifest or table is a problem.
   *
   * <p>If the database is open, here or in another process, it must be so with the same key source
   * and {@code shield.plaintext=read}. Files that RocksDB still writes are then {@link
   * Report#remaining}.
   */
  public Report encrypt(Location database, Progress progress) {
    return run(List.of(database), progress, driver -> driver.run(FileSet::encrypt));
  }

  /**
   * Rewrites the selected files under fresh keys. Each location is a database, which may be open as
   * for {@link #encrypt}, or a backup folder.
   */
  public Report rekey(List<Location> databases, Selection selection, Progress progress) {
    if (databases.isEmpty()) {
      throw new IllegalArgumentException("Name at least one database");
    }
    return run(databases, progress, driver -> driver.rekey(selection.choice()));
  }

  /**
   * Authenticates every byte of a database, which may be open, of a backup folder, or of one file.
   * Whatever an open would refuse is a problem, under {@code shield.anchor} too. It goes on after a
   * bad file, and changes nothing.
   */
  public Report verify(Location location, Progress progress) {
    return run(List.of(location), progress, driver -> driver.run(FileSet::verify));
  }

  /**
   * Writes a plaintext copy of a closed database, with all its files in {@code target}, which must
   * not exist. The target appears only when the copy is whole and durable.
   */
  public Report decrypt(Location database, Path target, Progress progress) {
    return run(
        List.of(database),
        progress,
        driver -> driver.run(files -> files.decrypt(target.toString())));
  }

  /**
   * {@link Keyring#retire Retires} a master version, or fails with {@link Reason#CONFLICT} if a
   * file in {@code databases} may need it. Databases, checkpoints and backups that are not named
   * are not checked; {@link Keyring#restore} makes them readable again.
   */
  public void retire(int version, List<Location> databases) {
    Keyring keyring = context.keyring("retire");
    requireUnused(KeyUse.toRetire(keyring, version), databases);
    keyring.retire(version);
  }

  /** {@link Keyring#destroy Destroys} a retired version, after the check of {@link #retire}. */
  public void destroy(int version, List<Location> databases) {
    keyringWithout(version, databases).destroy(version);
  }

  /** Like {@link #destroy}, however recently it was retired. */
  public void destroyWithoutWaiting(int version, List<Location> databases) {
    keyringWithout(version, databases).destroyWithoutWaiting(version);
  }

  /** {@link Keyring#revoke Revokes} a data key, after the check of {@link #retire}. */
  public void revoke(String fingerprint, List<Location> databases) {
    Keyring keyring = context.keyring("revoke-key");
    requireUnused(KeyUse.ofKey(fingerprint), databases);
    keyring.revoke(fingerprint);
  }

  /** Wipes the master keys. */
  @Override
  public void close() {
    context.close();
  }

  private Keyring keyringWithout(int version, List<Location> databases) {
    Keyring keyring = context.keyring("destroy");
    requireUnused(KeyUse.ofVersion(keyring, version), databases);
    return keyring;
  }

  private void requireUnused(KeyUse use, List<Location> databases) {
    run(
        databases,
        Progress.NONE,
        driver -> {
          driver.requireUnused(use);
          return new Findings();
        });
  }

  private Report run(List<Location> locations, Progress progress, Operation operation) {
    MaintenanceContext observed =
        context.observedBy((file, done, total) -> progress.update(Path.of(file), done, total));
    try {
      List<FileSet> sets = new ArrayList<>();
      for (Location location : locations) {
        sets.add(observed.filesAt(location));
      }
      return new Report(operation.run(new MaintenanceDriver(sets)));
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, IoErrors.describe(e), e);
    }
  }
}
