package org.shieldkv.internal.keys;

import java.time.Duration;
import java.time.Instant;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/** What may be done with a master version in each state, for a keyring and the service alike. */
public enum MasterRules {
  KEYRING("keyring", "shield keys restore"),
  SERVICE("key service", "shield service restore-version");

  /** Long enough for a monthly job to show that it still needs a retired version. */
  public static final Duration WAIT_TO_DESTROY = Duration.ofDays(30);

  private final String holder;
  private final String restoreCommand;

  MasterRules(String holder, String restoreCommand) {
    this.holder = holder;
    this.restoreCommand = restoreCommand;
  }

  /** The command that undoes a retirement, in quotes. */
  public String commandToRestore(int version) {
    return "'" + restoreCommand + " " + version + "'";
  }

  /** Refuses {@code key} unless {@code version}, whose number it has, wrapped it and is in use. */
  public void requireResolves(Version version, KeyId key, KeyOrigin origin) {
    String problem;
    if (!version.id().equals(origin.masterId())) {
      problem =
          (" (id %s), but this %s has another key under that number (id %s). It was restored from an"
                  + " older backup or copied, and then rotated; only the %2$s that issued the key can read it")
              .formatted(origin.masterId().orElse("none"), holder, version.id().orElse("none"));
    } else if (version.state() == State.RETIRED) {
      problem = ", which was retired; " + commandToRestore(version.number()) + " brings it back";
    } else if (version.state() == State.DESTROYED) {
      problem =
          ", which was retired and destroyed; only a backup of the %s from before that can read it"
              .formatted(holder);
    } else {
      return;
    }
    throw new ShieldException(
        Reason.KEY, "Key " + key + " needs master version " + version.number() + problem);
  }

  public void requireCanActivate(Version version) {
    requireCanRestore(version);
    if (version.state() == State.RETIRED) {
      throw conflict(version, "is retired; run " + commandToRestore(version.number()) + " first");
    }
  }

  public static void requireCanRetire(Version version) {
    requireCanRestore(version);
    if (version.state() == State.ACTIVE) {
      throw conflict(version, "is the active one; rotate and rekey first");
    }
  }

  public static void requireCanRestore(Version version) {
    if (version.state() == State.DESTROYED) {
      throw conflict(version, "was retired and destroyed, and its key is gone");
    }
  }

  public static void requireCanDestroy(Version version, boolean waits, Instant now) {
    if (version.state() == State.DESTROYED) {
      return;
    }
    Instant allowed =
        version
            .retired()
            .orElseThrow(() -> conflict(version, "is not retired; retire it first"))
            .plus(WAIT_TO_DESTROY);
    if (waits && now.isBefore(allowed)) {
      throw conflict(
          version,
          ("can be destroyed from %s, %s days after it was retired. Every backup and checkpoint that"
                  + " is still under it is then lost for good; if there is none, --skip-waiting-time destroys it now")
              .formatted(allowed, WAIT_TO_DESTROY.toDays()));
    }
  }

  private static ShieldException conflict(Version version, String problem) {
    return new ShieldException(
        Reason.CONFLICT, "Master version " + version.number() + " " + problem);
  }
}
