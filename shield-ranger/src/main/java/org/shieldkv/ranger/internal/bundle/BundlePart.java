package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.databind.JsonNode;

/** What Ranger Admin serves apart. Policies come first, so that the roles they name are there. */
public enum BundlePart {
  POLICIES(
      "policies",
      "policyVersion",
      "/service/plugins/secure/policies/download/",
      "lastKnownVersion"),
  USERS(
      "users", UserFields.VERSION, "/service/xusers/secure/download/", "lastKnownUserStoreVersion"),
  ROLES("roles", "roleVersion", "/service/roles/secure/download/", "lastKnownRoleVersion");

  private final String field;
  private final String versionField;
  private final String path;
  private final String parameter;

  BundlePart(String field, String versionField, String path, String parameter) {
    this.field = field;
    this.versionField = versionField;
    this.path = path;
    this.parameter = parameter;
  }

  public long versionOf(JsonNode content) {
    return content.path(versionField).asLong(0);
  }

  /** Admin answers 304 if it has the {@code known} version. */
  public String downloadPath(String service, long known) {
    return path + service + "?pluginId=shield&" + parameter + "=" + known;
  }

  /** Its field in a bundle. */
  @Override
  public String toString() {
    return field;
  }
}
