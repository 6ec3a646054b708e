package org.shieldkv.ranger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.admin.Accounts;
import org.shieldkv.ranger.internal.admin.AdminClient;
import org.shieldkv.ranger.internal.admin.AdminConfig;
import org.shieldkv.ranger.internal.admin.AttributeEdit;
import org.shieldkv.ranger.internal.admin.Downloads;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.SignedBundle;
import org.shieldkv.ranger.internal.engine.NameMatcher;
import org.shieldkv.ranger.internal.engine.ServiceDefinition;

/**
 * The Ranger Admin of the {@code shield.ranger} settings. Thread-safe; failures are a {@link
 * ShieldException}.
 */
public final class RangerAdmin {
  private static final String API = "/service/public/v2/api/";
  private static final List<String> DOWNLOAD_RIGHTS =
      List.of("policy.download.auth.users", "userstore.download.auth.users");

  private final AdminClient client;
  private final String service;

  private RangerAdmin(ShieldSettings settings) {
    client = new AdminClient(AdminConfig.of(settings));
    service = AdminConfig.serviceIn(settings);
  }

  /** Connects on first use. */
  public static RangerAdmin of(ShieldSettings settings) {
    return new RangerAdmin(settings);
  }

  /**
   * Registers or updates the service definition, and creates {@code shield.ranger.service} if it is
   * missing. It can be run again, and takes no right away.
   *
   * @param downloaders the users, beside Ranger's administrators, as whom servers will log in. An
   *     ordinary user among them gets the role Auditor, which may read all of Ranger and change
   *     nothing
   */
  public void install(Collection<String> downloaders) {
    ObjectNode definition = ServiceDefinition.json();
    String named = API + "servicedef/name/" + ServiceDefinition.TYPE;
    if (client.get(named, HttpURLConnection.HTTP_NOT_FOUND).isPresent()) {
      client.send("PUT", named, definition);
    } else {
      client.send("POST", API + "servicedef", definition);
    }

    Optional<ObjectNode> existing =
        client.get(API + "service/name/" + service, HttpURLConnection.HTTP_NOT_FOUND);
    ObjectNode wanted =
        existing.isPresent()
            ? existing.get().deepCopy()
            : Json.object().put("name", service).put("type", ServiceDefinition.TYPE);
    if (!wanted.path("type").asText().equals(ServiceDefinition.TYPE)) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Ranger has a service %s of another type; choose another shield.ranger.service"
              .formatted(service));
    }
    ObjectNode configs = Json.child(wanted, "configs", "Ranger's service");
    for (String right : DOWNLOAD_RIGHTS) {
      String users =
          Stream.concat(
                  Stream.of(configs.path(right).asText("").split(",", -1)), downloaders.stream())
              .map(String::strip)
              .filter(user -> !user.isEmpty())
              .distinct()
              .collect(joining(","));
      if (!users.isEmpty()) {
        configs.put(right, users);
      }
    }
    wanted.set("configs", configs);
    if (existing.isEmpty()) {
      client.send("POST", API + "service", wanted);
      unlinkTags();
    } else if (!existing.get().equals(wanted)) {
      client.send("PUT", API + "service/name/" + service, wanted);
    }
    downloaders.forEach(this::makeAuditor);
  }

  /** Admin links each new service to a tag service, whose deny would hold for everybody. */
  private void unlinkTags() {
    String path = API + "service/name/" + service;
    client
        .get(path, HttpURLConnection.HTTP_NOT_FOUND)
        .filter(created -> !created.path("tagService").asText("").isEmpty())
        .ifPresent(created -> client.send("PUT", path, created.put("tagService", "")));
  }

  /** The service's policies, and Ranger's users and roles, as they are now. It is not signed. */
  public PolicyFile export() {
    Bundle bundle;
    try (Downloads downloads = new Downloads(client, service)) {
      bundle = downloads.latest();
    }
    if (!bundle.hasListedAccounts()) {
      throw new ShieldException(Reason.DENIED, "This login " + Accounts.NEEDS_ROLE);
    }
    return new PolicyFile(new SignedBundle(bundle, List.of()));
  }

  /**
   * Sets attributes of an existing user, and keeps the others. An empty value removes one. An
   * account that Usersync maintains fails with {@link Reason#CONFLICT}, since Usersync would undo
   * the edit.
   */
  public void setAttributes(String user, Map<String, String> attributes) {
    ObjectNode account = account(user);
    String text = account.path("otherAttributes").asText("");
    ObjectNode all =
        text.isBlank()
            ? Json.object()
            : Json.parse(text.getBytes(UTF_8), "The user's otherAttributes");
    if (!account.path("syncSource").asText("").isBlank() || all.hasNonNull("sync_source")) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Usersync maintains the account of %s, and would overwrite its attributes; set them in the directory that it reads, or on a group of Ranger's own"
              .formatted(Printable.of(user)));
    }
    AttributeEdit.apply(all, attributes);
    client.send("PUT", "/service/xusers/users", account.put("otherAttributes", all.toString()));
  }

  private ObjectNode account(String user) {
    return accountSpelt(user)
        .or(
            () ->
                NameMatcher.of(new Accounts(client).userNamesWith(CanonicalNames.folded(user)))
                    .one(user)
                    .flatMap(this::accountSpelt))
        .orElseThrow(
            () ->
                new ShieldException(Reason.ARGUMENT, "Ranger knows no user " + Printable.of(user)));
  }

  private Optional<ObjectNode> accountSpelt(String user) {
    return client.get(
        "/service/xusers/users/userName/" + URLEncoder.encode(user, UTF_8).replace("+", "%20"),
        HttpURLConnection.HTTP_BAD_REQUEST);
  }

  /** Only an auditor or an administrator may list the accounts. */
  private void makeAuditor(String user) {
    ObjectNode account = account(user);
    if (Json.texts(account, "userRoleList", "Ranger's user").equals(List.of("ROLE_USER"))) {
      account.putArray("userRoleList").add("ROLE_ADMIN_AUDITOR");
      client.send("PUT", "/service/xusers/users", account);
    }
  }
}
