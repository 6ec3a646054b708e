package org.shieldkv.ranger.internal.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.ranger.plugin.model.RangerServiceDef;
import org.shieldkv.ranger.internal.bundle.Json;

/** What a SHIELD service is to Ranger. */
public final class ServiceDefinition {
  public static final String TYPE = "shield";
  static final String CONDITION = "attributes";

  private ServiceDefinition() {}

  /** As Admin gets it. Admin lacks the evaluator's class, and so is not told of it. */
  public static ObjectNode json() {
    try (InputStream in =
        Objects.requireNonNull(ServiceDefinition.class.getResourceAsStream("service.json"))) {
      return Json.parse(in.readAllBytes(), "The service definition");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The engine never gets Admin's copy, which names classes to load and could turn denies off. */
  static RangerServiceDef forEngine() {
    RangerServiceDef definition =
        Json.bind(json(), RangerServiceDef.class, "The service definition");
    definition.getPolicyConditions().get(0).setEvaluator(AttributeEvaluator.class.getName());
    // Admin adds these. Without them a deny of _ALL would deny nothing.
    definition.setMarkerAccessTypes(
        org.apache.ranger.plugin.util.ServiceDefUtil.getMarkerAccessTypes(
            definition.getAccessTypes()));
    return definition;
  }
}
