package org.shieldkv.internal.hadoop;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.UserGroupInformation.AuthenticationMethod;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.IoErrors;
import org.slf4j.LoggerFactory;

/** The Hadoop user for all calls, also those from RocksDB's threads. */
public record HadoopLogin(UserGroupInformation user) {
  /** The owner of {@code shield.hadoop.keytab}, or else the caller. */
  public static HadoopLogin of(SettingValues values, Configuration configuration) {
    boolean kerberos =
        SecurityUtil.getAuthenticationMethod(configuration) == AuthenticationMethod.KERBEROS;
    // Hadoop keeps this for the whole process, and reads it from the class path alone.
    if (kerberos && !UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(configuration);
    }
    Optional<Path> keytab = values.get(Setting.HADOOP_KEYTAB);
    try {
      if (keytab.isEmpty() && values.get(Setting.HADOOP_PRINCIPAL).isEmpty()) {
        return new HadoopLogin(UserGroupInformation.getCurrentUser());
      }
      String principal = values.require(Setting.HADOOP_PRINCIPAL, Setting.HADOOP_KEYTAB.name());
      Path file = values.require(Setting.HADOOP_KEYTAB, Setting.HADOOP_PRINCIPAL.name());
      if (!UserGroupInformation.isSecurityEnabled()) {
        throw new ShieldException(
            Reason.SETTINGS,
            "shield.hadoop.keytab is set, but hadoop.security.authentication is not kerberos; check shield.hadoop.conf");
      }
      return new HadoopLogin(
          UserGroupInformation.loginUserFromKeytabAndReturnUGI(
              SecurityUtil.getServerPrincipal(principal, (String) null), file.toString()));
    } catch (IOException e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The Hadoop login failed (%s); check shield.hadoop.keytab and shield.hadoop.principal"
              .formatted(IoErrors.firstLine(e)),
          e);
    }
  }

  /** Logs in again if the ticket is about to end. */
  public void renew() {
    try {
      Objects.requireNonNullElse(user.getRealUser(), user).checkTGTAndReloginFromKeytab();
    } catch (IOException e) {
      // Connections that are open outlive the ticket.
      LoggerFactory.getLogger(HadoopLogin.class)
          .warn("The Kerberos ticket could not be renewed: {}", IoErrors.firstLine(e));
    }
  }

  public <T> T run(PrivilegedExceptionAction<T> operation) throws IOException {
    renew();
    try {
      return user.doAs(operation);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }
}
