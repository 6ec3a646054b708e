package org.shieldkv.ranger.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.UserFields;

/**
 * Reads the lists of users and groups that Admin's own pages show. Its download for plug-ins comes
 * from a cache that many edits leave as it is, and does not say which accounts are disabled.
 */
public final class Accounts {
  /** Completes a sentence that starts with who is meant. */
  public static final String NEEDS_ROLE =
      "may not list Ranger's accounts, and so misses deleted users and groups, changed members and disabled accounts; give shield.ranger.user the role Auditor, with the permission Users/Groups";

  /** Admin's time for a page grows faster than its size. */
  private static final int PAGE_SIZE = 100;

  /** Pages overlap, since a deletion between two of them moves every later entry up. */
  private static final int OVERLAP = 5;

  /** Admin shows an ordinary user that one account. It always has several of its own. */
  private static final int FEWEST_USERS = 2;

  private static final int MAX_ENTRIES = 1_000_000;
  private static final List<String> KEPT_FIELDS =
      List.of(
          "name",
          "status",
          "isVisible",
          "otherAttributes",
          "syncSource",
          "emailAddress",
          "userSource",
          "groupSource",
          "userRoleList",
          "groupIdList");

  private final AdminClient admin;

  public Accounts(AdminClient admin) {
    this.admin = admin;
  }

  /** The names of the users that contain {@code part}, in any letter case. */
  public Stream<String> userNamesWith(String part) {
    return list("users", "&name=" + URLEncoder.encode(part, UTF_8)).values().stream()
        .map(Accounts::nameOf);
  }

  /** The users of a bundle, without a version. Empty if this login may not list them. */
  Optional<ObjectNode> read() {
    // Users come first, so a group that one names and the second list lacks has been deleted.
    Collection<JsonNode> users = list("users", "").values();
    if (!areWhole(users)) {
      return Optional.empty();
    }
    Map<Long, JsonNode> groups = list("groups", "");
    // If the login has lost its role meanwhile, Admin has cut the lists short without an error.
    if (!areWhole(page("users", "", 0, FEWEST_USERS))) {
      return Optional.empty();
    }
    if (groups.isEmpty()) {
      throw new ShieldException(
          Reason.UNAVAILABLE, admin + " lists no groups, though it always has the group public");
    }
    ObjectNode store = Json.object();
    ObjectNode ofUsers = store.putObject(UserFields.USERS);
    ObjectNode ofGroups = store.putObject(UserFields.GROUPS);
    ObjectNode memberships = store.putObject(UserFields.MEMBERSHIPS);
    ArrayNode disabledUsers = store.putArray(UserFields.DISABLED_USERS);
    ArrayNode disabledGroups = store.putArray(UserFields.DISABLED_GROUPS);
    for (JsonNode group : groups.values()) {
      ofGroups.set(nameOf(group), attributesOf(group, "groupSource"));
      if (!isVisible(group)) {
        disabledGroups.add(nameOf(group));
      }
    }
    for (JsonNode user : users) {
      if (isVisible(user) && user.path("status").asInt() == 1) {
        ofUsers.set(nameOf(user), attributesOf(user, "userSource"));
        Set<String> names = new TreeSet<>();
        for (JsonNode id : user.path("groupIdList")) {
          JsonNode group = groups.get(id.asLong());
          if (group != null) {
            names.add(nameOf(group));
          }
        }
        names.forEach(name -> memberships.withArrayProperty(nameOf(user)).add(name));
      } else {
        ofUsers.putObject(nameOf(user));
        disabledUsers.add(nameOf(user));
      }
    }
    return Optional.of(store);
  }

  private Map<Long, JsonNode> list(String kind, String filter) {
    NavigableMap<Long, JsonNode> all = new TreeMap<>();
    for (int start = 0; start < MAX_ENTRIES; start += PAGE_SIZE - OVERLAP) {
      List<JsonNode> page = page(kind, filter, start, PAGE_SIZE);
      if (start > 0 && (page.isEmpty() || page.get(0).path("id").asLong() > all.lastKey())) {
        throw new ShieldException(
            Reason.UNAVAILABLE,
            "%s has lost many %s while they were being listed".formatted(admin, kind));
      }
      for (JsonNode entry : page) {
        ObjectNode kept = Json.object();
        KEPT_FIELDS.stream()
            .filter(entry::hasNonNull)
            .forEach(name -> kept.set(name, entry.get(name)));
        all.put(entry.path("id").asLong(), kept);
      }
      if (page.size() < PAGE_SIZE) {
        return all;
      }
    }
    throw new ShieldException(
        Reason.UNSUPPORTED, "%s has over %s %s".formatted(admin, MAX_ENTRIES, kind));
  }

  private List<JsonNode> page(String kind, String filter, int start, int size) {
    String path =
        "/service/xusers/%s?sortBy=id&sortType=asc&pageSize=%s&startIndex=%s%s"
            .formatted(kind, size, start, filter);
    // Any later refusal must not pass for the end of a list.
    ObjectNode reply =
        kind.equals("users") && start == 0
            ? admin.get(path, HttpURLConnection.HTTP_FORBIDDEN).orElseGet(Json::object)
            : admin.get(path);
    return Json.list(
        reply, kind.equals("users") ? "vXUsers" : "vXGroups", "Ranger's list of " + kind);
  }

  /**
   * With those that Admin adds to its download. Malformed ones stay text, for the check to find.
   */
  private static JsonNode attributesOf(JsonNode owner, String sourceField) {
    String text = owner.path("otherAttributes").asText();
    ObjectNode attributes;
    try {
      attributes =
          text.isBlank() || text.equals("null")
              ? Json.object()
              : Json.parse(text.getBytes(UTF_8), "Attributes");
    } catch (ShieldException e) {
      return owner.get("otherAttributes");
    }
    for (String field : List.of("syncSource", "emailAddress")) {
      if (!owner.path(field).asText().isBlank()) {
        attributes.set("_" + field, owner.get(field));
      }
    }
    return attributes.put("_isInternal", Boolean.toString(owner.path(sourceField).asInt() == 0));
  }

  /**
   * A login without the permission Users/Groups, which goes with the role, can still be shown all
   * users. Admin then masks their roles, and leaves their groups out.
   */
  private static boolean areWhole(Collection<JsonNode> users) {
    return users.size() >= FEWEST_USERS
        && users.stream()
            .noneMatch(user -> user.path("userRoleList").path(0).asText().equals("*****"));
  }

  /** Usersync hides what its source has deleted. */
  private static boolean isVisible(JsonNode owner) {
    return owner.path("isVisible").asInt(1) == 1;
  }

  private static String nameOf(JsonNode owner) {
    return owner.path("name").asText();
  }
}
