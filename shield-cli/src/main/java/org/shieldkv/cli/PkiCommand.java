package org.shieldkv.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.CertificateAuthority;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pki",
    description = "Makes certificates for the key service, its hosts and its administrators.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      PkiCommand.Init.class,
      PkiCommand.Issue.class,
      PkiCommand.Renew.class,
      PkiCommand.Revoke.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PkiCommand {
  /** A command on one name of an authority. */
  abstract static class OnName extends Subcommand {
    @Parameters(index = "0", paramLabel = "DIR", description = "The authority's folder.")
    private Path folder;

    @Parameters(index = "1", paramLabel = "NAME", description = "Whom the certificate names.")
    private String name;

    abstract void use(CertificateAuthority authority, String host);

    @Override
    final Exit run() {
      use(CertificateAuthority.open(FolderOptions.requireNamed(folder)), name);
      return Exit.OK;
    }
  }

  /** One that signs a certificate. */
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
      description = {"Creates a certificate authority.", "It never overwrites one."},
      footer = "  shield pki init pki")
  static final class Init extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "Its folder, which is made if need be.")
    private Path folder;

    @Override
    Exit run() {
      Path certificate =
          CertificateAuthority.create(FolderOptions.requireNamed(folder)).certificate();
      console().println("Created " + Printable.of(certificate) + ", for shield.tls.ca everywhere.");
      console().println("Keep ca.key off the hosts: whoever has it can become any of them.");
      return Exit.OK;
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
      console()
          .println(
              "Created %s and %s, valid until %s."
                  .formatted(
                      Printable.of(issued.certificate()),
                      Printable.of(issued.key()),
                      issued.expires()));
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
      console()
          .println(
              "Renewed %s until %s."
                  .formatted(Printable.of(issued.certificate()), issued.expires()));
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
      console()
          .println(
              "Revoked in %s. That takes effect where the file is copied to shield.tls.crl."
                  .formatted(Printable.of(authority.revocationList())));
    }
  }
}
