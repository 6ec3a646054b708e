package org.shieldkv.internal.hadoop;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.UserGroupInformation.AuthenticationMethod;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.slf4j.LoggerFactory;

/** The Hadoop user for all calls, also those from RocksDB's threads. */
public record HadoopLogin(UserGroupInformation user) {
  /** The owner of {@code shield.hadoop.keytab}, or else the caller. */
  public static HadoopLogin of(HadoopConfig hadoop, Configuration configuration) {
    boolean kerberos =
        SecurityUtil.getAuthenticationMethod(configuration) == AuthenticationMethod.KERBEROS;
    // Hadoop keeps this for the whole process, and reads it from the class path alone.
    if (kerberos && !UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(configuration);
    }
    HadoopConfig.Keytab keytab = hadoop.keytab().orElse(null);
    try {
      if (keytab == null) {
        return new HadoopLogin(UserGroupInformation.getCurrentUser());
      }

      if (!UserGroupInformation.isSecurityEnabled()) {
        throw new ShieldException(
            Reason.SETTINGS,
            "shield.hadoop.keytab is set, but hadoop.security.authentication is not kerberos; check shield.hadoop.conf");
      }
      return new HadoopLogin(
          UserGroupInformation.loginUserFromKeytabAndReturnUGI(
              SecurityUtil.getServerPrincipal(keytab.principal(), (String) null),
              keytab.file().toString()));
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
