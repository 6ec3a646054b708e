package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.shieldkv.internal.pki.Approval;
import org.shieldkv.internal.pki.ApprovalQuorum;
import org.shieldkv.internal.pki.ApprovalSigner;
import org.shieldkv.internal.text.Printable;

/**
 * A policy file: a bundle, and the signatures on it.
 *
 * @param approvals those that were made for this very bundle
 */
public record SignedBundle(Bundle bundle, List<Approval> approvals) {
  private static final String PURPOSE = "policies";
  private static final String FIELD = "signatures";

  public static SignedBundle read(Path file) {
    String what = describe(file);
    try (InputStream in = Files.newInputStream(file)) {
      return of(Json.parseUntrusted(in, what), what);
    } catch (IOException e) {
      throw Json.unreadable(what, e);
    }
  }

  public static SignedBundle parse(byte[] bytes, String what) {
    return of(Json.parse(bytes, what), what);
  }

  private static SignedBundle of(ObjectNode json, String what) {
    List<JsonNode> signatures = Json.list(json, FIELD, what);
    Bundle bundle = new Bundle(json.without(FIELD), what);
    String digest = signatures.isEmpty() ? "" : HexFormat.of().formatHex(bundle.digest());
    return new SignedBundle(
        bundle,
        signatures.stream()
            .filter(each -> each.path("digest").asText().equals(digest))
            .map(each -> new Approval(each.path("key").asText(), each.path("signature").asText()))
            .toList());
  }

  public static String describe(Path file) {
    return "Policy file " + Printable.of(file);
  }

  /** The first signature dates the bundle. */
  public SignedBundle signedBy(ApprovalSigner approvalSigner, Instant now) {
    Bundle dated = approvals.isEmpty() ? bundle.issuedAt(now) : bundle;
    return new SignedBundle(dated, approvalSigner.join(approvals, PURPOSE, dated.digest()));
  }

  /** Who has signed it. It fails if they are too few. */
  public List<String> approvedBy(ApprovalQuorum signers, String what) {
    return signers.require(what, PURPOSE, bundle.digest(), approvals);
  }

  public byte[] toBytes() {
    ObjectNode json = bundle.toJson();
    ArrayNode signatures = json.putArray(FIELD);
    String digest = HexFormat.of().formatHex(bundle.digest());
    for (Approval approval : approvals) {
      signatures
          .addObject()
          .put("key", approval.key())
          .put("digest", digest)
          .put("signature", approval.signature());
    }
    return Json.toBytes(json, true);
  }
}
