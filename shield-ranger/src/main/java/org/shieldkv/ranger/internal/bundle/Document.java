package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.shieldkv.internal.pki.Approval;
import org.shieldkv.internal.pki.Signatory;
import org.shieldkv.internal.pki.Signers;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;

/**
 * A policy file: a bundle, and the signatures on it.
 *
 * @param approvals those that were made for this very bundle
 */
public record Document(Bundle bundle, List<Approval> approvals) {
  private static final String PURPOSE = "policies";
  private static final String FIELD = "signatures";

  public static Document read(Path file) {
    String what = describe(file);
    try {
      return parse(SmallFiles.read(file, Json.MAX_BYTES), what);
    } catch (IOException e) {
      throw Json.refusal(what, "cannot be read: " + IoErrors.cause(e));
    }
  }

  public static Document parse(byte[] bytes, String what) {
    ObjectNode json = Json.parse(bytes, what);
    List<JsonNode> signatures = Json.list(json, FIELD, what);
    Bundle bundle = new Bundle(json.without(FIELD), what);
    String digest = signatures.isEmpty() ? "" : HexFormat.of().formatHex(digestOf(bundle));
    return new Document(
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
  public Document signedBy(Signatory signatory, Instant now) {
    Bundle dated = approvals.isEmpty() ? bundle.issuedAt(now) : bundle;
    return new Document(dated, signatory.join(approvals, PURPOSE, digestOf(dated)));
  }

  public Bundle approvedBy(Signers signers, String what) {
    signers.require(what, PURPOSE, digestOf(bundle), approvals);
    return bundle;
  }

  public byte[] toBytes() {
    ObjectNode json = bundle.toJson();
    ArrayNode signatures = json.putArray(FIELD);
    String digest = HexFormat.of().formatHex(digestOf(bundle));
    for (Approval approval : approvals) {
      signatures
          .addObject()
          .put("key", approval.key())
          .put("digest", digest)
          .put("signature", approval.signature());
    }
    return Json.toBytes(json, true);
  }

  private static byte[] digestOf(Bundle bundle) {
    return Json.digest(bundle.toJson());
  }
}
