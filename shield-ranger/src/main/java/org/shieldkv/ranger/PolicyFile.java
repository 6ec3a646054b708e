package org.shieldkv.ranger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.pki.ApprovalSigner;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Text;
import org.shieldkv.ranger.internal.admin.AttributeEdit;
import org.shieldkv.ranger.internal.bundle.BundlePart;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.bundle.UserFields;
import org.shieldkv.ranger.internal.engine.NameMatcher;
import org.shieldkv.ranger.internal.engine.Rules;

/**
 * Policies, users and roles in one JSON file that administrators sign, for {@code
 * shield.policy.file}. {@code docs/reference/policies.md} shows one. Immutable; failures are a
 * {@link ShieldException}.
 */
public final class PolicyFile {
  private final SignedBundle document;

  PolicyFile(SignedBundle document) {
    this.document = document;
  }

  /** Signatures that an edit has made void are dropped. */
  public static PolicyFile read(Path file) {
    return new PolicyFile(SignedBundle.read(file));
  }

  public static PolicyFile parse(String json) {
    return new PolicyFile(SignedBundle.parse(json.getBytes(UTF_8), "The policy file"));
  }

  /**
   * An unsigned copy in which {@code user} exists and has these attributes, beside any others. An
   * empty value removes one.
   */
  public PolicyFile withAttributes(String user, Map<String, String> attributes) {
    String what = "The list of users";
    ObjectNode users = document.bundle().get(BundlePart.USERS).deepCopy();
    ObjectNode all = Json.child(users, UserFields.USERS, what);
    String name =
        NameMatcher.of(all.properties().stream().map(Map.Entry::getKey))
            .one(user)
            .filter(all::has)
            .orElse(Text.strip(user).toString());
    ObjectNode own = Json.child(all, name, what);
    AttributeEdit.apply(own, attributes);
    users.set(UserFields.USERS, all.set(name, own));
    return new PolicyFile(
        new SignedBundle(document.bundle().with(BundlePart.USERS, users), List.of()));
  }

  /** A copy without signatures, so that the next one dates it anew. */
  public PolicyFile unsigned() {
    return new PolicyFile(new SignedBundle(document.bundle(), List.of()));
  }

  /**
   * Adds the signature of the administrator whom the {@code shield.tls} settings name. It refuses
   * policies that have a mistake.
   */
  public PolicyFile signedBy(ShieldSettings administrator) {
    ApprovalSigner approvalSigner = new ApprovalSigner(administrator);
    Rules.compile(document.bundle(), null).requireNoMistakes();
    return new PolicyFile(document.signedBy(approvalSigner, Instant.now()));
  }

  /**
   * Up to 100 sentences about denies that name a user, a group or an attribute that nobody has,
   * each with the nearest name that somebody has.
   */
  public List<String> warnings() {
    return Rules.compile(document.bundle(), null).warnings();
  }

  /** How many signatures it has. Only a server knows whether they count. */
  public int signatures() {
    return document.approvals().size();
  }

  /** Replaces {@code file} in one step, so that a server never reads a part. */
  public void write(Path file) {
    try {
      Set<PosixFilePermission> mode =
          Files.exists(file) ? Files.getPosixFilePermissions(file) : Set.of();
      PrivateFiles.replace(file, document.toBytes(), true);
      if (!mode.isEmpty()) {
        Files.setPosixFilePermissions(file, mode);
      }
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, SignedBundle.describe(file) + " cannot be written: " + IoErrors.cause(e), e);
    }
  }
}
