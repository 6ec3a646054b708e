package org.shieldkv.server.internal.store;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.enforcement.Authorizer;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessRequest;

/**
 * What a caller may do, by the policies of one moment. It is for one request, in which each
 * question is decided and audited once.
 */
final class CallerPermissions {
  /** It has the label for the audit log. The caller gets only the message. */
  static final class Denial extends ShieldException {
    private static final long serialVersionUID = 1L;

    final Access access;
    final String label;

    Denial(Access access, String label, String message) {
      super(Reason.DENIED, message);
      this.access = access;
      this.label = label;
    }
  }

  private final Authorizer authorizer;
  private final Caller caller;
  private final String store;
  private final Map<AccessRequest, Boolean> answers = new HashMap<>();

  /** Refuses a stranger, who should not even learn which keys exist. */
  CallerPermissions(Authorizer authorizer, Caller caller, String store) {
    this.authorizer = authorizer;
    this.caller = caller;
    this.store = store;
    authorizer.admit(caller, store);
  }

  boolean allow(Access access, String label) {
    return answers.computeIfAbsent(
        new AccessRequest(store, label, access), request -> authorizer.allows(caller, request));
  }

  /** It is not audited: nothing is done, and a list would be a quarter of a million events. */
  boolean allowAnyAccess(String label) {
    return Stream.of(Access.READ, Access.WRITE, Access.DELETE, Access.ADMIN)
        .anyMatch(access -> authorizer.wouldAllow(caller, new AccessRequest(store, label, access)));
  }

  /** For a label that the caller has named. */
  void require(Access access, String label) {
    if (!allow(access, label)) {
      throw denial(
          access,
          label,
          "the label \"" + Printable.of(label) + "\"; 'shield policy check' says why");
    }
  }

  /** For the label that a record has, whose name may itself be a secret. */
  void requireOnRecord(Access access, String label) {
    if (!allow(access, label)) {
      throw denial(access, label, "the label that this record has");
    }
  }

  /**
   * For a proof. It shows where its records stand among all others, so even one whose neighbours
   * the caller may read would let them count hidden keys, and by writing probes spell them out.
   */
  void requireReadOnAll(Set<String> labels) {
    // One decision is audited for the call: that on a label which is denied, or else on any.
    Optional<String> deciding =
        labels.stream()
            .filter(
                label ->
                    !authorizer.wouldAllow(caller, new AccessRequest(store, label, Access.READ)))
            .findFirst()
            .or(() -> labels.stream().findFirst());
    if (deciding.isPresent() && !allow(Access.READ, deciding.get())) {
      throw denial(
          Access.READ, deciding.get(), "some label, and a proof tells something of every record");
    }
  }

  private ShieldException denial(Access access, String label, String what) {
    return new Denial(
        access,
        label,
        "User %s has no %s access to %s".formatted(Printable.of(caller.user()), access, what));
  }
}
