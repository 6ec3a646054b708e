package org.shieldkv.cli.internal.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.function.Supplier;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.cli.internal.keys.KeyUsers;
import org.shieldkv.cli.internal.keys.KeysCommand;
import org.shieldkv.cli.internal.service.ServiceCommand.AsAdmin;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.keys.MasterRules;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code shield service} that change keys. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServiceKeyCommands {
  private ServiceKeyCommands() {}

  @Command(
      name = "rotate",
      description = {
        "Adds a master version, and uses it for new files.",
        "Running hosts follow. 'shield rekey' moves the existing files to it."
      },
      footer = {
        "  shield service rotate --backup keys-2027-01-31.backup",
        "  shield service rotate --standby"
      })
  static final class Rotate extends AsAdmin {
    @Option(names = "--standby", description = "Only adds it; 'activate' does the rest.")
    private boolean standby;

    @Option(
        names = "--backup",
        paramLabel = "FILE",
        description = "Backs the service up before any file needs the new version.")
    private Optional<Path> backup = Optional.empty();

    @Override
    String use(ServiceAdmin admin) throws IOException {
      int version = admin.addVersion().number();
      backup.map(FolderOptions::requireNamed).ifPresent(admin::backup);
      if (!standby) {
        admin.activate(version);
        if (backup.isPresent()) {
          // Restoring the first one would make the old version active again.
          Path newer = PrivateFiles.temporaryFor(backup.get());
          admin.backup(newer);
          Files.move(newer, backup.get(), StandardCopyOption.ATOMIC_MOVE);
          PrivateFiles.sync(PrivateFiles.folderOf(newer));
        }
      }
      return "Master version %s is %s. %s"
          .formatted(
              version,
              standby ? "on standby" : "active",
              backup
                  .map(file -> "It is backed up in " + file + ".")
                  .orElse("Back up the service."));
    }
  }

  @Command(
      name = "activate",
      description = "Uses a standby master version for new files.",
      footer = "  shield service activate 2")
  static final class Activate extends AsAdmin {
    @Parameters(paramLabel = "VERSION", description = "The master version.")
    private int version;

    @Override
    String use(ServiceAdmin admin) {
      admin.activate(version);
      return "Master version " + version + " is active.";
    }
  }

  /** A command that takes keys out of use, unless a file needs them. */
  abstract static class Withdrawing extends AsAdmin {
    final void requireUnused(KeyUsers users, Supplier<KeyUse> sought) throws IOException {
      users.requireNamed();
      try (NamedFiles files = new NamedFiles(settings(), false)) {
        users.requireUnused(sought.get(), files, settings());
      }
    }

    final void requireUnused(KeyUsers.OfVersion users, ServiceAdmin admin) throws IOException {
      requireUnused(
          users, () -> KeyUse.ofVersion(KeyOrigin.service(admin.status().id(), users.version)));
    }
  }

  @Command(
      name = "retire",
      description = {
        "Refuses the keys under a master version, until 'shield service restore-version'.",
        "It fails while a file of a DB needs it, and for 25 hours after it was active. Name every"
            + " database, checkpoint and backup folder, of every store name."
      },
      footer = "  shield service retire 1 db backups")
  static final class Retire extends Withdrawing {
    @Mixin private KeyUsers.OfVersion users;

    @Option(
        names = "--now",
        description =
            "Waits only 15 s. Every host must have been running and in reach since the rotation.")
    private boolean now;

    @Override
    String use(ServiceAdmin admin) throws IOException {
      int version = users.version;
      requireUnused(users, admin);
      if (now) {
        admin.retireNow(version);
      } else {
        admin.retire(version);
      }
      KeysCommand.warnOfUncheckedFiles(console(), MasterRules.SERVICE, version);
      return "Master version " + version + " is retired.";
    }
  }

  @Command(
      name = "restore-version",
      description = "Puts a retired master version back on standby.",
      footer = "  shield service restore-version 1")
  static final class RestoreVersion extends AsAdmin {
    @Parameters(paramLabel = "VERSION", description = "The master version.")
    private int version;

    @Override
    String use(ServiceAdmin admin) {
      admin.restoreVersion(version);
      return "Files under master version " + version + " can be read.";
    }
  }

  @Command(
      name = "destroy",
      description = {
        "Erases the key of a master version that has been retired for 30 days.",
        "It fails while a file of a DB needs it. Files under it elsewhere, of any store name, are lost for good."
      },
      footer = "  shield service destroy 1 db backups")
  static final class Destroy extends Withdrawing {
    @Mixin private KeyUsers.OfVersion users;

    @Option(names = "--skip-waiting-time", description = KeysCommand.SKIP_WAITING_TIME)
    private boolean skipsWaitingTime;

    @Override
    String use(ServiceAdmin admin) throws IOException {
      int version = users.version;
      requireUnused(users, admin);
      if (skipsWaitingTime) {
        admin.destroyWithoutWaiting(version);
      } else {
        admin.destroy(version);
      }
      return "Master version "
          + version
          + " is destroyed. Older backups of the service still hold it.";
    }
  }

  @Command(
      name = "revoke-key",
      description = {
        "Refuses one data key, until 'shield service reinstate-key'.",
        "It fails while a file of a DB needs it; 'shield rekey --key-id' rewrites that file first."
      },
      footer = "  shield service revoke-key 84e0b69e0b3bde0e84764f18031b5a0d db backups")
  static final class RevokeKey extends Withdrawing {
    @Mixin private KeyUsers.OfKey users;

    @Override
    String use(ServiceAdmin admin) throws IOException {
      String digits = users.fingerprint();
      requireUnused(users, () -> KeyUse.ofKey(digits));
      admin.revokeKey(digits);
      return "Key " + digits + " is revoked.";
    }
  }

  @Command(
      name = "reinstate-key",
      description = {
        "Undoes the revocation of a data key.",
        "If it has leaked, a file under it may be forged."
      },
      footer = "  shield service reinstate-key 84e0b69e0b3bde0e84764f18031b5a0d")
  static final class ReinstateKey extends AsAdmin {
    @Parameters(paramLabel = "FINGERPRINT", description = "As 'shield service status' shows it.")
    private String fingerprint;

    @Override
    String use(ServiceAdmin admin) {
      String digits = KeysCommand.requireFingerprint(fingerprint);
      if (admin.status().revokedKeys().stream().noneMatch(digits::equalsIgnoreCase)) {
        throw Failure.notFound(
            "That key is not revoked; 'shield service status' shows those that are");
      }
      admin.reinstateKey(digits);
      return "Key " + digits + " is reinstated.";
    }
  }
}
