package org.shieldkv.cli.internal.service;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.KeyProtection;
import picocli.CommandLine.Option;

/** What the key of a certificate authority is encrypted under. */
final class AuthorityOptions {
  @Option(
      names = "--passphrase-file",
      paramLabel = "FILE",
      description = "Holds the passphrase of ca.key, and may be a pipe. Default: DIR.passphrase.")
  private @Nullable Path passphraseFile;

  @Option(names = "--key-source", description = "ca.key is under the key source of the settings.")
  private boolean keySource;

  static Optional<KeyProtection> protectionOf(
      @Nullable Path passphraseFile, boolean keySource, Subcommand command) {
    if (passphraseFile != null && keySource) {
      throw Failure.usage("ca.key is under a passphrase or a key source; name just one");
    }
    return keySource
        ? Optional.of(KeyProtection.keySource(command.settings()))
        : Optional.ofNullable(passphraseFile).map(KeyProtection::passphraseFile);
  }

  Optional<KeyProtection> protection(Subcommand command) {
    return protectionOf(passphraseFile, keySource, command);
  }

  CertificateAuthority open(Path folder, Subcommand command) {
    FolderOptions.requireNamed(folder);
    return protection(command)
        .map(protection -> CertificateAuthority.open(folder, protection))
        .orElseGet(() -> CertificateAuthority.open(folder));
  }
}
