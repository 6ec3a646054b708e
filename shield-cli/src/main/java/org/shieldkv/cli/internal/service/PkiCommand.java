package org.shieldkv.cli.internal.service;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Ages;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.KeyProtection;
import org.shieldkv.server.internal.pki.AuthorityKey;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pki",
    description = "Makes certificates for the key service, its hosts and its administrators.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      PkiCommand.Init.class,
      PkiCommand.Protect.class,
      PkiCommand.Issue.class,
      PkiCommand.Renew.class,
      PkiCommand.Revoke.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class PkiCommand {
  /** A command on one name of an authority. */
  abstract static class OnName extends Subcommand {
    @Parameters(index = "0", paramLabel = "DIR", description = "The authority's folder.")
    private Path folder;

    @Parameters(index = "1", paramLabel = "NAME", description = "Whom the certificate names.")
    private String name;

    @Mixin private AuthorityOptions options;

    abstract void use(CertificateAuthority authority, String host);

    @Override
    protected final void run() {
      CertificateAuthority authority = options.open(folder, this);
      use(authority, name);
      if (!authority.isProtected()) {
        console().warn("ca.key is not encrypted; run 'shield pki protect'");
      }
    }
  }

  /** A command that signs a certificate. */
  abstract static class Signing extends OnName {
    @Option(
        names = "--valid",
        paramLabel = "AGE",
        description = "For how long, like 90d or 12h. Default: 365d.")
    private String validity = "365d";

    final Duration validity() {
      return Ages.parse("--valid", validity);
    }
  }

  @Command(
      name = "init",
      description = {
        "Creates a certificate authority.",
        "It never overwrites one. Without an option, its key is under a random passphrase in DIR.passphrase."
      },
      footer = {
        "  shield pki init pki",
        "  shield pki init pki --key-source --config offline.properties"
      })
  static final class Init extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "Its folder, which is made if need be.")
    private Path folder;

    @Mixin private AuthorityOptions options;

    @Override
    protected void run() {
      FolderOptions.requireNamed(folder);
      Optional<KeyProtection> protection = options.protection(this);
      Path certificate =
          protection
              .map(chosen -> CertificateAuthority.create(folder, chosen))
              .orElseGet(() -> CertificateAuthority.create(folder))
              .certificate();
      println("Created " + Printable.of(certificate) + ", for shield.tls.ca everywhere.");
      if (protection.isEmpty()) {
        println(
            "The passphrase of ca.key is in %s. Back it up apart from the folder.",
            Printable.of(new AuthorityKey(folder).passphraseFile()));
      }
      println("Keep ca.key off the hosts: whoever can open it can become any of them.");
    }
  }

  @Command(
      name = "protect",
      description = {
        "Encrypts ca.key under another passphrase or key source.",
        "An old copy of it stays as it was."
      },
      footer = {
        "  shield pki protect pki --new-passphrase-file /media/stick/passphrase",
        "  shield pki protect pki --key-source --new-key-source   # after a rotation"
      })
  static final class Protect extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "The authority's folder.")
    private Path folder;

    @Mixin private AuthorityOptions options;

    @Option(
        names = "--new-passphrase-file",
        paramLabel = "FILE",
        description = "Holds the new passphrase.")
    private @Nullable Path passphraseFile;

    @Option(names = "--new-key-source", description = "Uses the key source of the settings.")
    private boolean keySource;

    @Override
    protected void run() {
      KeyProtection next =
          AuthorityOptions.protectionOf(passphraseFile, keySource, this)
              .orElseThrow(() -> Failure.usage("Give --new-passphrase-file or --new-key-source"));
      options.open(folder, this).protect(next);
      println(
          "ca.key is encrypted anew. From now on, give %s.",
          keySource ? "--key-source" : "--passphrase-file");
    }
  }

  @Command(
      name = "issue",
      description = "Makes NAME.pem and NAME.key, for a host, an administrator or a server.",
      footer = {
        "  shield pki issue pki db1",
        "  shield pki issue pki keys1 --server keys1.example.com,10.0.0.5"
      })
  static final class Issue extends Signing {
    @Option(
        names = "--server",
        paramLabel = "ADDRESS",
        split = ",",
        description = "Makes it a server's, for the names and IP addresses that hosts dial.")
    private List<String> addresses = new ArrayList<>();

    @Override
    void use(CertificateAuthority authority, String host) {
      CertificateAuthority.Issued issued = authority.issue(host, addresses, validity());
      println(
          "Created %s and %s, valid until %s.",
          Printable.of(issued.certificate()), Printable.of(issued.key()), issued.expires());
    }
  }

  @Command(
      name = "renew",
      description = {
        "Replaces NAME.pem by a new certificate for the same key.",
        "Copy it over the old one: running processes follow."
      },
      footer = "  shield pki renew pki db1 --valid 90d")
  static final class Renew extends Signing {
    @Override
    void use(CertificateAuthority authority, String host) {
      CertificateAuthority.Issued issued = authority.renew(host, validity());
      println("Renewed %s until %s.", Printable.of(issued.certificate()), issued.expires());
    }
  }

  @Command(
      name = "revoke",
      description = {
        "Adds all of a name's certificates to ca.crl, so that it can be issued a new key.",
        "To cut a host off at once, use 'shield service revoke-host'."
      },
      footer = "  shield pki revoke pki db1")
  static final class Revoke extends OnName {
    @Override
    void use(CertificateAuthority authority, String host) {
      authority.revoke(host);
      println(
          "Revoked in %s. Copy that file to every other machine, beside its ca.pem; running processes obey it within a second.",
          Printable.of(authority.revocationList()));
    }
  }
}
