package org.shieldkv.client.internal;

import io.grpc.Status;
import java.security.cert.CertificateException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import javax.net.ssl.SSLHandshakeException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.text.Printable;

/** How the replicas failed one call, and what the user is told. */
public final class ReplicaFailures {
  /**
   * @param ofTrust whether a certificate is at fault, which waiting does not mend
   */
  private record Failure(String text, boolean ofTrust) {}

  private final Map<Address, Failure> latest = new LinkedHashMap<>();
  private int distrusts;

  /** Throws if {@code status} is the service's answer, which every replica would give. */
  void add(Address replica, Status status) {
    String text = textOf(status);
    switch (status.getCode()) {
      case PERMISSION_DENIED -> throw new ShieldException(Reason.KEY, text);
      case INVALID_ARGUMENT -> throw new ShieldException(Reason.ARGUMENT, text);
      case NOT_FOUND -> throw new ShieldException(Reason.SETTINGS, text);
      case FAILED_PRECONDITION -> throw new ShieldException(Reason.CONFLICT, text);
      case ABORTED -> throw new OutdatedException();
      case UNIMPLEMENTED ->
          throw new ShieldException(
              Reason.UNSUPPORTED,
              "The server at %s does not know this request; upgrade it, or check shield.service"
                  .formatted(replica));
      default -> {
        Failure failure = describe(status, text);
        // One bad replica must not keep the client from waiting for a good one.
        if (failure.ofTrust() && latest.containsKey(replica)) {
          distrusts++;
        }
        latest.put(replica, failure);
      }
    }
  }

  /** Whether a certificate was refused everywhere, and again on a new connection. */
  boolean areLasting() {
    return distrusts > 0 && areOfTrust();
  }

  ShieldException toException() {
    StringJoiner all = new StringJoiner("; ");
    latest.forEach((replica, failure) -> all.add(replica + ": " + failure.text()));
    return areOfTrust()
        ? new ShieldException(
            Reason.KEY, "There is no trusted connection to the key service (" + all + ")")
        : new ShieldException(
            Reason.UNAVAILABLE,
            "The key service is unavailable (" + all + "); try again when it is back");
  }

  /** For a call to any server, with the cause of a failed connection. */
  public static String explain(Status status) {
    return describe(status, textOf(status)).text();
  }

  private static String textOf(Status status) {
    return Printable.of(Objects.requireNonNullElse(status.getDescription(), status.getCode()));
  }

  private boolean areOfTrust() {
    return !latest.isEmpty() && latest.values().stream().allMatch(Failure::ofTrust);
  }

  private static Failure describe(Status status, String text) {
    if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      return new Failure(text, true);
    }
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
      return new Failure("no answer within shield.service.timeout", false);
    }
    Failure failure = new Failure(text, false);
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      String message = Printable.of(Objects.requireNonNullElse(cause.getMessage(), cause));
      if (cause instanceof CertificateException) {
        return new Failure(
            "its certificate is not trusted; check shield.tls.ca and the address: " + message,
            true);
      }
      failure =
          cause instanceof SSLHandshakeException
                  && message.matches(".*alert.*(certificate|unknown_ca).*")
              ? new Failure("it refused this host's certificate; its audit log says why", true)
              : new Failure(message, false);
    }
    return failure;
  }
}
