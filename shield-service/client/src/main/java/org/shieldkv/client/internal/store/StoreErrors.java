package org.shieldkv.client.internal.store;

import io.grpc.Status;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** How reasons cross the network. All others arrive as {@link Reason#UNAVAILABLE}. */
public final class StoreErrors {
  private static final Map<Reason, Status.Code> CODES =
      Map.of(
          Reason.DENIED,
          Status.Code.PERMISSION_DENIED,
          Reason.ARGUMENT,
          Status.Code.INVALID_ARGUMENT,
          Reason.SETTINGS,
          Status.Code.NOT_FOUND,
          Reason.CONFLICT,
          Status.Code.FAILED_PRECONDITION,
          Reason.ROLLBACK,
          Status.Code.ABORTED,
          Reason.DAMAGED,
          Status.Code.DATA_LOSS,
          Reason.UNSUPPORTED,
          Status.Code.UNIMPLEMENTED);

  private StoreErrors() {}

  /** Runs a handler of the server. */
  public static <T> T asStatus(Supplier<T> handler) {
    try {
      return handler.get();
    } catch (ShieldException e) {
      throw CODES
          .getOrDefault(e.reason(), Status.Code.UNAVAILABLE)
          .toStatus()
          .withDescription(e.getMessage())
          .asRuntimeException();
    }
  }

  static Optional<Reason> reasonOf(Status status) {
    return CODES.keySet().stream()
        .filter(reason -> CODES.get(reason) == status.getCode())
        .findFirst();
  }
}
