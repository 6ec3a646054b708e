package org.shieldkv.cli.internal.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.NewFolder;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Makes everything that a new server and its clients need, with one folder for each machine. It
 * runs the server for a moment, on loopback, to do what only a running one can.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public abstract class SetupCommand extends Subcommand {
  protected static final String ADMIN = "admin";
  protected static final String SERVER = "server";
  private static final String AUTHORITY = "pki";
  private static final Duration VALIDITY = Duration.ofDays(365);

  @Parameters(paramLabel = "DIR", description = "A folder that does not exist yet.")
  private Path folder;

  @Option(
      names = "--address",
      paramLabel = "HOST:PORT",
      description =
          "What clients will dial. With the default, 127.0.0.1:9747, only this machine can.")
  private String address = "127.0.0.1:9747";

  @Option(names = "--store", paramLabel = "NAME", description = "The store name. Default: default.")
  protected String store = "default";

  private NewFolder top;
  private CertificateAuthority authority;

  /** The names of the clients, besides the administrator. */
  protected abstract List<String> clients();

  /** The setting by which a client names the server. */
  protected abstract String addressSetting();

  /** What a server has beside its keyring, its certificate and its address. */
  protected abstract List<String> serverSettings();

  protected List<String> clientSettings() {
    return List.of();
  }

  /** Before the server's first start. */
  protected abstract void prepare(ShieldSettings server, ShieldSettings admin, NewFolder own)
      throws IOException;

  /** While it runs. */
  protected abstract void administer(ShieldSettings admin, NewFolder top);

  /** What the user must know, beside what every server needs. */
  protected abstract String advice(NewFolder top);

  /** Such a name means the same in a settings file, a policy, a certificate and a path. */
  protected static String requirePlain(String option, String name) {
    if (!name.matches("[A-Za-z0-9][\\w.@-]{0,63}")) {
      throw Failure.usage(
          option + " takes up to 64 letters, digits, dots, dashes, underscores and @");
    }
    return name;
  }

  @Override
  protected final void run() throws IOException {
    requirePlain("--store", store);
    Matcher parts =
        Pattern.compile("([A-Za-z0-9.-]+)(?::([1-9]\\d{0,4}))?").matcher(address.strip());
    if (!parts.matches()) {
      throw Failure.usage(
          "--address takes a DNS name or an IPv4 address, and a port, as in keys1.example.com:9747");
    }
    List<String> names = clients().stream().distinct().toList();
    if (names.stream()
        .anyMatch(List.of(ADMIN, SERVER, AUTHORITY, AUTHORITY + ".passphrase")::contains)) {
      throw Failure.usage("admin, server and pki name other folders; choose another name");
    }
    String port = Objects.requireNonNullElse(parts.group(2), "9747");
    NewFolder.make(folder, made -> fill(made, names, parts.group(1), port));
    println("Created %s. Give each machine its own folder, and no other:", Printable.of(folder));
    println("  %s has the server's keys and settings.", top.show(SERVER));
    println("  %s is for the administrator.", top.show(ADMIN));
    names.forEach(name -> println("  %s is for %s.", top.show(name), name));
    println(
        "Keep %1$s and %1$s.passphrase off them all: they make certificates.", top.show(AUTHORITY));
    println(advice(top));
    println("Next, run: shield serve --config " + top.child(SERVER).show(NewFolder.SETTINGS));
  }

  private void fill(NewFolder made, List<String> names, String host, String port)
      throws IOException {
    top = made;
    authority = CertificateAuthority.create(top.path().resolve(AUTHORITY));
    boolean isLocal = host.equals("127.0.0.1") || host.equalsIgnoreCase("localhost");
    List<String> lines =
        new ArrayList<>(identity(SERVER, Stream.of(host, "127.0.0.1").distinct().toList()));
    lines.add("shield.server.listen=" + (isLocal ? "127.0.0.1" : "0.0.0.0") + ":" + port);
    lines.addAll(serverSettings());
    ShieldSettings server = top.child(SERVER).writeKeyringAndSettings(lines);
    ShieldSettings admin = client(ADMIN, host + ":" + port);
    for (String name : names) {
      client(name, host + ":" + port);
    }
    prepare(server, admin, top.child(SERVER));
    try (ShieldServer running =
        ShieldServer.start(server.toBuilder().set("shield.server.listen", "127.0.0.1:0").build())) {
      administer(
          admin.toBuilder().set(addressSetting(), "127.0.0.1:" + running.port()).build(), top);
    }
  }

  private ShieldSettings client(String name, String server) throws IOException {
    List<String> lines =
        new ArrayList<>(List.of(addressSetting() + "=" + server, "shield.store=" + store));
    lines.addAll(identity(name, List.of()));
    lines.addAll(clientSettings());
    return top.child(name).writeSettings(lines);
  }

  /** Puts a name's certificate and key into its folder, and returns the settings for them. */
  private List<String> identity(String name, List<String> addresses) throws IOException {
    CertificateAuthority.Issued issued = authority.issue(name, addresses, VALIDITY);
    NewFolder own = top.child(name);
    for (Path file :
        List.of(issued.certificate(), authority.certificate(), authority.revocationList())) {
      own.write(file.getFileName().toString(), Files.readAllBytes(file));
    }
    Files.move(issued.key(), own.path().resolve(issued.key().getFileName()));
    PrivateFiles.sync(own.path());
    return List.of(
        "shield.tls.certificate=" + name + ".pem",
        "shield.tls.key.file=" + name + ".key",
        "shield.tls.ca=ca.pem");
  }
}
