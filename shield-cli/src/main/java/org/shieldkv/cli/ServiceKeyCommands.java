package org.shieldkv.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.shieldkv.cli.ServiceCommand.AsAdmin;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.Survey;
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

  @Command(
      name = "retire",
      description = {
        "Destroys the key of a master version.",
        "It refuses while a file of a DB needs it, and for 25 hours after it was active. Name every"
            + " database, checkpoint and backup folder, of every store: files under this version"
            + " elsewhere become unreadable."
      },
      footer = "  shield service retire 1 db backups")
  static final class Retire extends AsAdmin {
    @Mixin private Retirement retirement;

    @Option(
        names = "--now",
        description =
            "Waits only 15 s. Every host must have been running and in reach since the rotation.")
    private boolean now;

    @Override
    String use(ServiceAdmin admin) throws IOException {
      int version = retirement.version();
      List<Location> databases = retirement.databases();
      Optional<KeyOrigin> origin = Optional.of(KeyOrigin.service(admin.status().id(), version));
      retirement.requireRootsWithout(origin::get, settings());
      for (Location database : databases) {
        List<Survey.Entry> users =
            new FolderSearch(config())
                .headersOf(database).stream()
                    .filter(entry -> entry.origin().equals(origin))
                    .toList();
        if (!users.isEmpty()) {
          throw new Failure(
              Exit.CONFLICT,
              "%s still needs master version %s for %s of its files, such as %s; rekey it first"
                  .formatted(database, version, users.size(), users.get(0).member().name()));
        }
      }
      if (now) {
        admin.retireNow(version);
      } else {
        admin.retire(version);
      }
      Retirement.warnOfBackups(console(), "backup of the service");
      return "Master version " + version + " is retired.";
    }
  }

  @Command(
      name = "revoke-key",
      description = {
        "Refuses one data key for good.",
        "A file under it becomes unreadable; 'shield rekey --key-id' rewrites that file first."
      },
      footer = "  shield service revoke-key 84e0b69e0b3bde0e84764f18031b5a0d")
  static final class RevokeKey extends AsAdmin {
    @Parameters(paramLabel = "FINGERPRINT", description = "As 'shield status' shows it.")
    private String fingerprint;

    @Override
    String use(ServiceAdmin admin) {
      admin.revokeKey(KeysCommand.requireFingerprint(fingerprint));
      return "Key " + fingerprint.strip() + " is revoked.";
    }
  }
}
