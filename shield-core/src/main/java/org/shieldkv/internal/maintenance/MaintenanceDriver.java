package org.shieldkv.internal.maintenance;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.Keyring;

/** Runs the maintenance commands on whatever the user has named. */
public record MaintenanceDriver(List<FileSet> sets) {
  /** One call of a {@link FileSet}. */
  public interface Operation {
    Findings runOn(FileSet files) throws IOException;
  }

  public Findings run(Operation operation) throws IOException {
    Findings all = new Findings();
    for (FileSet files : sets) {
      all.addAll(operation.runOn(files));
    }
    return all;
  }

  /** A leaked key is revoked once none of the files uses it. */
  public Findings rekey(KeyChoice choice) throws IOException {
    if (!(choice instanceof KeyChoice.Leaked leaked)) {
      return run(files -> files.rekey(choice));
    }
    KeyUse use = KeyUse.ofKey(leaked.fingerprint());
    Set<KeyOrigin> origins = new HashSet<>();
    for (FileSet files : sets) {
      usersOf(use, files.list().files())
          .forEach(file -> origins.add(KeyOrigin.of(file.key().orElseThrow())));
    }
    Findings findings = run(files -> files.rekey(choice));
    findings.note(
        "Key %s %s"
            .formatted(
                leaked.fingerprint(),
                findings.isComplete()
                    ? revoke(leaked.fingerprint(), origins)
                    : "is not revoked yet, because a file may still need it"));
    return findings;
  }

  /** Fails with {@link Reason#CONFLICT} if a file may need the key or the master version. */
  public void requireUnused(KeyUse use) throws IOException {
    for (FileSet files : sets) {
      // First by the headers alone, since the keys in question may be refused already.
      requireUnused(use, files, files.list().files());
      requireUnused(use, files, files.listOrFail());
    }
  }

  private static void requireUnused(KeyUse use, FileSet set, List<FileInfo> files) {
    List<FileInfo> users = usersOf(use, files);
    if (!users.isEmpty()) {
      String name = Printable.of(set.name());
      String first = users.get(0).path();
      throw new ShieldException(
          Reason.CONFLICT,
          first.equals(set.name())
              ? "%s still needs %s; replace it first, as with 'shield rekey', 'shield service backup' or 'shield pki protect'"
                  .formatted(name, use.name())
              : "%s still needs %s for %s of its files, such as %s; rekey it first"
                  .formatted(name, use.name(), users.size(), Printable.of(first)));
    }
  }

  private static List<FileInfo> usersOf(KeyUse use, List<FileInfo> files) {
    return files.stream().filter(file -> file.key().filter(use.test()).isPresent()).toList();
  }

  /** Returns what became of the key. */
  private String revoke(String fingerprint, Set<KeyOrigin> origins) throws IOException {
    requireUnused(KeyUse.ofKey(fingerprint));
    if (origins.stream().anyMatch(origin -> origin.type() == KeyOrigin.SERVICE)) {
      return "is unused. As an administrator, now run: shield service revoke-key %s DB..."
          .formatted(fingerprint);
    }
    Keyring keyring = sets.get(0).keys().keyring().orElse(null);
    if (keyring == null
        || !origins.stream().allMatch(origin -> origin.isFrom(KeyOrigin.KEYRING, keyring.id()))) {
      return "is unused, but not revoked: no keyring issued it. Add it to shield.key.revoked";
    }
    keyring.revoke(fingerprint);
    return "is revoked. Copies of its file cannot be read, unless you run 'shield keys reinstate'";
  }
}
