package org.shieldkv.ranger.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.CharBuffer;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.Text;

/** Makes the Authorization header: from a password, a keytab, or the user's Kerberos ticket. */
final class AdminLogin {
  /** Shorter than any ticket's life. */
  private static final Duration TICKET_USE = Duration.ofMinutes(5);

  private static final String SPNEGO = "1.3.6.1.5.5.2";

  private final AdminConfig config;
  private @Nullable Subject subject;
  private long loggedInAtNanos;

  AdminLogin(AdminConfig config) {
    this.config = config;
  }

  /** Files are read anew, so a changed password needs no restart. */
  synchronized String header() {
    return config.password().map(this::basic).orElseGet(this::negotiate);
  }

  private String basic(Secret file) {
    char[] text = Text.decode(file.read());
    String password = text == null ? "" : Text.strip(CharBuffer.wrap(text)).toString();
    if (password.isEmpty() || password.lines().count() > 1) {
      throw new ShieldException(
          Reason.SETTINGS, "There must be a password, as one line of text, in " + file);
    }
    String pair = config.user().orElseThrow() + ":" + password;
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  private String negotiate() {
    try {
      if (subject == null || System.nanoTime() - loggedInAtNanos > TICKET_USE.toNanos()) {
        subject = logIn();
        loggedInAtNanos = System.nanoTime();
      }
      PrivilegedExceptionAction<byte[]> token = this::token;
      return "Negotiate " + Base64.getEncoder().encodeToString(Subject.doAs(subject, token));
    } catch (LoginException | PrivilegedActionException e) {
      subject = null;
      String cause = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new ShieldException(
          Reason.DENIED,
          "The Kerberos login to Ranger failed (%s); check shield.ranger.user and shield.ranger.keytab, run kinit, or set shield.ranger.password.file"
              .formatted(Printable.of(cause.strip())),
          e);
    }
  }

  private Subject logIn() throws LoginException {
    Map<String, String> options =
        new HashMap<>(Map.of("doNotPrompt", "true", "refreshKrb5Config", "true"));
    config.user().ifPresent(user -> options.put("principal", user));
    if (config.keytab().isPresent()) {
      options.putAll(Map.of("useKeyTab", "true", "keyTab", config.keytab().get().toString()));
    } else {
      options.put("useTicketCache", "true");
    }
    AppConfigurationEntry entry =
        new AppConfigurationEntry(
            "com.sun.security.auth.module.Krb5LoginModule",
            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
            options);
    Configuration onlyKerberos =
        new Configuration() {
          @Override
          public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
            return new AppConfigurationEntry[] {entry};
          }
        };
    LoginContext context = new LoginContext("shield", null, null, onlyKerberos);
    context.login();
    return context.getSubject();
  }

  private byte[] token() throws GSSException {
    GSSManager manager = GSSManager.getInstance();
    GSSName service =
        manager.createName("HTTP@" + config.url().getHost(), GSSName.NT_HOSTBASED_SERVICE);
    GSSContext context =
        manager.createContext(service, new Oid(SPNEGO), null, GSSContext.DEFAULT_LIFETIME);
    try {
      return context.initSecContext(new byte[0], 0, 0);
    } finally {
      context.dispose();
    }
  }
}
