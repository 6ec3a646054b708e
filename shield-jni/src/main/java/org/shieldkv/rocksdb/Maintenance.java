package org.shieldkv.rocksdb;

import org.shieldkv.rocksdb.internal.maintenance.DatabaseDecrypter;
import org.shieldkv.rocksdb.internal.maintenance.DatabaseRewriter;
import org.shieldkv.rocksdb.internal.maintenance.DatabaseVerifier;
import org.shieldkv.rocksdb.internal.maintenance.MaintenanceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.keys.MasterRules;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;

/**
 * Encrypts, rekeys, verifies and decrypts whole databases; {@code docs/operations.md} has the
 * procedures.
 *
 * <p>The work is done on files and keeps their content, so it needs none of the application's
 * comparators or merge operators. An operation may be interrupted at any point, also by power loss;
 * running it again finishes it. Run one at a time on a database: a second cannot damage it, but may
 * fail the first.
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
  private final ConfiguredKeySource keys;
  private final MaintenanceContext context;

  private interface Operation<T> {
    T run() throws IOException;
  }

  private Maintenance(ShieldSettings settings) {
    StorageLocations.requireUnset(settings, "Maintenance");
    keys = ConfiguredKeySource.openWithoutSpares(settings);
    context = new MaintenanceContext(settings, keys);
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
    return run(() -> rewrite(DatabaseRewriter.toEncrypt(context, progress), List.of(database)));
  }

  /**
   * Rewrites the selected files under fresh keys. Each location is a database, which may be open as
   * for {@link #encrypt}, or a backup folder.
   */
  public Report rekey(List<Location> databases, Selection selection, Progress progress) {
    if (databases.isEmpty()) {
      throw new IllegalArgumentException("Name at least one database");
    }
    return run(
        () -> {
          DatabaseRewriter rewriting = DatabaseRewriter.toRekey(context, selection, progress);
          Report report = rewrite(rewriting, databases);
          selection.keyToRevoke().ifPresent(key -> revokeReplaced(key, rewriting));
          return report;
        });
  }

  /**
   * Authenticates every byte of a database, which may be open, of a backup folder, or of one file.
   * Whatever an open would refuse is a problem, under {@code shield.anchor} too. It goes on after a
   * bad file, and changes nothing.
   */
  public Report verify(Location location, Progress progress) {
    return run(() -> new DatabaseVerifier(context, progress).run(location));
  }

  /**
   * Writes a plaintext copy of a closed database, with all its files in {@code target}, which must
   * not exist. The target appears only when the copy is whole and durable.
   */
  public Report decrypt(Location database, Path target, Progress progress) {
    return run(() -> new DatabaseDecrypter(context, target).run(database, progress));
  }

  /**
   * {@link Keyring#retire Retires} a master version, or fails with {@link Reason#CONFLICT} if a
   * file in {@code databases} may need it. Databases, checkpoints and backups that are not named
   * are not checked; {@link Keyring#restore} makes them readable again.
   */
  public void retire(int version, List<Location> databases) {
    Keyring keyring = keyring("retire");
    keyring.versions().stream()
        .filter(known -> known.number() == version)
        .forEach(MasterRules::requireCanRetire);
    requireUnused(KeyUse.ofVersion(KeyOrigin.keyring(keyring.id(), version)), databases);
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
    Keyring keyring = keyring("revoke-key");
    requireUnused(KeyUse.ofKey(fingerprint), databases);
    keyring.revoke(fingerprint);
  }

  /** Wipes the master keys. */
  @Override
  public void close() {
    keys.close();
  }

  private static Report rewrite(DatabaseRewriter rewriting, List<Location> databases) throws IOException {
    for (Location database : databases) {
      rewriting.run(database);
    }
    return rewriting.report();
  }

  private void revokeReplaced(String fingerprint, DatabaseRewriter rewriting) {
    Report report = rewriting.report();
    Keyring keyring = keys.keyring().orElse(null);
    if (!report.isComplete()) {
      report.note("Key " + fingerprint + " is not revoked yet, because a file may still need it");
    } else if (rewriting.formerOrigins().stream()
        .anyMatch(origin -> origin.type() == KeyOrigin.SERVICE)) {
      report.note(
          "Key %1$s is unused. As an administrator, now run: shield service revoke-key %1$s DB..."
              .formatted(fingerprint));
    } else if (keyring == null
        || rewriting.formerOrigins().stream()
            .anyMatch(origin -> !origin.isFrom(KeyOrigin.KEYRING, keyring.id()))) {
      report.note(
          "Key %s is unused, but not revoked: no keyring issued it. Add it to shield.key.revoked"
              .formatted(fingerprint));
    } else {
      keyring.revoke(fingerprint);
      report.note(
          "Key "
              + fingerprint
              + " is revoked. Copies of its file cannot be read, unless you run 'shield keys reinstate'");
    }
  }

  /** {@code command} is the one of {@code shield service} that does the same. */
  private Keyring keyring(String command) {
    return keys.keyring()
        .orElseThrow(
            () ->
                new ShieldException(
                    Reason.SETTINGS,
                    "No keyring is set; set shield.keyring, or for the key service use 'shield service %s'"
                        .formatted(command)));
  }

  private Keyring keyringWithout(int version, List<Location> databases) {
    Keyring keyring = keyring("destroy");
    requireUnused(KeyUse.ofVersion(KeyOrigin.keyring(keyring.id(), version)), databases);
    return keyring;
  }

  private void requireUnused(KeyUse use, List<Location> databases) {
    for (Location database : databases) {
      // First without keys, since those in question may be refused already.
      run(() -> HeaderScan.of(Folders.named(database))).requireWithout(use, database);
      run(() -> surveyWhole(database)).requireWithout(use, database);
    }
  }

  private HeaderScan surveyWhole(Location database) throws IOException {
    Folders folders = Folders.find(database, context.contents(true));
    FileInventory inventory = FileInventory.take(folders, context.contents(true)).requireWhole();
    HeaderScan survey = HeaderScan.of(folders);
    survey.syncFolders();
    for (HeaderScan.Entry entry : survey.entries()) {
      // A header that cannot be read may name the key, and may yet be mended.
      if (entry.header().refusal().isPresent()
          && !entry.is(Classification.Kind.PLAINTEXT)
          && !inventory.disowns(entry.member())) {
        throw entry.header().refusal().get();
      }
    }
    return survey;
  }

  private static <T> T run(Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, IoErrors.describe(e), e);
    }
  }
}
