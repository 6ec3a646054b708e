package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** Policies, users and roles that belong together. Nothing changes its JSON. */
public final class Bundle {
  private static final int FORMAT = 1;
  private static final Set<String> FIELDS =
      Set.of("format", "service", "issued", "policies", "users", "roles");

  private final ObjectNode json;
  private final Instant issued;

  /** Checks the outline. What the parts say is checked when they are compiled. */
  public Bundle(ObjectNode json, String what) {
    if (!json.path("format").isInt()) {
      throw Json.refusal(what, "is not a policy file: it has no \"format\": 1");
    }
    if (json.get("format").asInt() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED, what + " is of format " + json.get("format") + "; upgrade SHIELD");
    }
    Json.requireOnly(json, FIELDS, what);
    if (!json.path("service").isTextual()) {
      throw Json.refusal(what, "must name its Ranger service in \"service\"");
    }
    for (BundlePart part : BundlePart.values()) {
      Json.child(json, part.toString(), what);
    }
    try {
      this.issued =
          json.hasNonNull("issued") ? Instant.parse(json.get("issued").asText()) : Instant.EPOCH;
    } catch (DateTimeParseException e) {
      throw Json.refusal(what, "must have a time like 2026-05-03T12:00:00Z as \"issued\"");
    }
    this.json = json;
  }

  public static Bundle of(String service, Map<BundlePart, ObjectNode> parts, Instant issued) {
    ObjectNode json =
        Json.object()
            .put("format", FORMAT)
            .put("service", service)
            .put("issued", issued.toString());
    parts.forEach((part, content) -> json.set(part.toString(), content));
    return new Bundle(json, "Ranger's reply");
  }

  public String service() {
    return json.get("service").asText();
  }

  /** When it was downloaded, or first signed. */
  public Instant issued() {
    return issued;
  }

  public ObjectNode get(BundlePart part) {
    return Json.child(json, part.toString(), "A bundle");
  }

  public BundleVersions versions() {
    return new BundleVersions(
        BundlePart.POLICIES.versionOf(get(BundlePart.POLICIES)),
        BundlePart.USERS.versionOf(get(BundlePart.USERS)),
        BundlePart.ROLES.versionOf(get(BundlePart.ROLES)));
  }

  public Bundle with(BundlePart part, ObjectNode content) {
    return new Bundle(toJson().set(part.toString(), content), "A bundle");
  }

  /** The time only ever grows, since servers order files by it. */
  Bundle issuedAt(Instant now) {
    Instant time = now.isAfter(issued) ? now : issued.plusMillis(1);
    return new Bundle(toJson().put("issued", time.toString()), "A bundle");
  }

  /** A copy of the top level. */
  public ObjectNode toJson() {
    return Json.object().setAll(json);
  }

  /** Whether its users show deleted and disabled accounts, which Admin's download does not. */
  public boolean hasListedAccounts() {
    return get(BundlePart.USERS).has(UserFields.DISABLED_USERS);
  }

  /** The names of the policies that were added, edited or removed since {@code earlier}. */
  public List<String> policiesChangedSince(@Nullable Bundle earlier) {
    Set<JsonNode> now = policies();
    Set<JsonNode> before = earlier == null ? Set.of() : earlier.policies();
    return Stream.concat(
            now.stream().filter(policy -> !before.contains(policy)),
            before.stream().filter(policy -> !now.contains(policy)))
        .map(policy -> policy.path("name").asText())
        .distinct()
        .sorted()
        .toList();
  }

  /** What administrators sign. */
  public byte[] digest() {
    return Json.digest(json);
  }

  /** Of all that it says but its time. */
  public String fingerprint() {
    return HexFormat.of().formatHex(Json.digest(toJson().without("issued")));
  }

  private Set<JsonNode> policies() {
    return new HashSet<>(Json.list(get(BundlePart.POLICIES), "policies", "The list of policies"));
  }
}
