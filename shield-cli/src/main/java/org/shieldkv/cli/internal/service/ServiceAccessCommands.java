package org.shieldkv.cli.internal.service;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.service.ServiceCommand.AsAdmin;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.ServiceStatus;
import org.shieldkv.internal.settings.CanonicalNames;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands of {@code shield service} that say which host gets what. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServiceAccessCommands {
  private static final String HOST = "The name in its certificate.";

  private ServiceAccessCommands() {}

  static String spell(Set<Right> rights) {
    return rights.isEmpty()
        ? "none"
        : rights.stream()
            .sorted()
            .map(right -> right.name().toLowerCase(Locale.ROOT))
            .collect(joining(","));
  }

  @Command(
      name = "grant",
      description = {
        "Sets what a host may do with the keys of a store name.",
        "Without a grant it may do nothing."
      },
      footer = {
        "  shield service grant db1 orders create,read",
        "  shield service grant reports '*' read",
        "  shield service grant worker1 orders compact",
        "  shield service grant db1 orders none"
      })
  static final class Grant extends AsAdmin {
    @Parameters(
        index = "0",
        paramLabel = "HOST",
        description = "The name in its certificate, or * for all.")
    private String host;

    @Parameters(index = "1", paramLabel = "STORE", description = "Its shield.store, or * for all.")
    private String store;

    @Parameters(
        index = "2",
        paramLabel = "RIGHTS",
        description =
            "create,read to write a database; read; create; compact, for a worker; or none.")
    private String words;

    @Override
    String use(ServiceAdmin admin) {
      Set<Right> rights = parseRights();
      admin.grant(host, store, rights);
      if (admin.status().revokedHosts().contains(CanonicalNames.host(host))) {
        console().warn("That host is revoked, so the grant has no effect until it is reinstated");
      }
      return "The grant of %s in %s is now: %s."
          .formatted(CanonicalNames.host(host), CanonicalNames.store(store), spell(rights));
    }

    private Set<Right> parseRights() {
      Set<Right> rights = EnumSet.noneOf(Right.class);
      if (words.strip().equalsIgnoreCase("none")) {
        return rights;
      }
      for (String word : words.split(",", -1)) {
        if (!word.strip().matches("(?i)create|read|compact")) {
          throw Failure.usage(
              "RIGHTS is none, or some of create, read and compact, like create,read");
        }
        rights.add(Right.valueOf(word.strip().toUpperCase(Locale.ROOT)));
      }
      return rights;
    }
  }

  @Command(
      name = "revoke-host",
      description = {
        "Cuts a host off at once, whatever its grants.",
        "It keeps the keys that it has had; 'shield rekey' replaces those."
      },
      footer = "  shield service revoke-host db1")
  static final class RevokeHost extends AsAdmin {
    @Parameters(paramLabel = "HOST", description = HOST)
    private String host;

    @Override
    String use(ServiceAdmin admin) {
      admin.revokeHost(host);
      // A mistyped name would otherwise leave the real host in, unnoticed.
      if (admin.status().grants().stream()
          .map(ServiceStatus.Grant::host)
          .noneMatch(CanonicalNames.host(host)::equals)) {
        console().warn("No grant names that host; check its spelling against the audit log");
      }
      return "Host " + CanonicalNames.host(host) + " is revoked.";
    }
  }

  @Command(
      name = "reinstate-host",
      description = {
        "Undoes revoke-host.",
        "Every valid certificate of that name works again, so revoke a stolen one with 'shield pki revoke' first."
      },
      footer = "  shield service reinstate-host db1")
  static final class ReinstateHost extends AsAdmin {
    @Parameters(paramLabel = "HOST", description = HOST)
    private String host;

    @Override
    String use(ServiceAdmin admin) {
      admin.reinstateHost(host);
      return "Host " + CanonicalNames.host(host) + " is not revoked.";
    }
  }

  @Command(
      name = "one-time",
      description = {
        "Sets whether a host gets each key of a store name only once.",
        "Its hosts then need shield.cache.dir."
      },
      footer = "  shield service one-time orders on")
  static final class OneTime extends AsAdmin {
    @Parameters(index = "0", paramLabel = "STORE", description = "Its shield.store.")
    private String store;

    @Parameters(index = "1", paramLabel = "on|off", description = "Off at first.")
    private String mode;

    @Override
    String use(ServiceAdmin admin) {
      boolean enabled = mode.equalsIgnoreCase("on");
      if (!enabled && !mode.equalsIgnoreCase("off")) {
        throw Failure.usage("Say on or off after the store name");
      }
      admin.setOneTime(store, enabled);
      return "Store %s gives a host each key %s."
          .formatted(CanonicalNames.store(store), enabled ? "only once" : "as often as it asks");
    }
  }

  @Command(
      name = "regrant",
      description = "Lets a host that lost its key cache get each one-time key once more.",
      footer = "  shield service regrant db1 orders")
  static final class Regrant extends AsAdmin {
    @Parameters(index = "0", paramLabel = "HOST", description = HOST)
    private String host;

    @Parameters(index = "1", paramLabel = "STORE", description = "The store name.")
    private String store;

    @Override
    String use(ServiceAdmin admin) {
      admin.regrant(host, store);
      return "Host %s can get each key of %s once more."
          .formatted(CanonicalNames.host(host), CanonicalNames.store(store));
    }
  }
}
