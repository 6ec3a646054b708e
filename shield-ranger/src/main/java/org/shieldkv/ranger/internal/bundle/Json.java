package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.Text;

/**
 * Strict JSON. A failure is {@link Reason#SETTINGS}, and starts with the {@code what} it is given.
 */
public final class Json {
  public static final int MAX_BYTES = 128 << 20;
  private static final int MAX_DEPTH = 32;

  private static final int MAX_UNTRUSTED_TEXT_CHARS = 1 << 20;

  private static final JsonFactory UNTRUSTED =
      factory(
          StreamReadConstraints.builder()
              .maxStringLength(MAX_UNTRUSTED_TEXT_CHARS)
              .maxDocumentLength(MAX_BYTES));
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(factory(StreamReadConstraints.builder()))
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private interface Input {
    JsonParser open() throws IOException;
  }

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** Takes UTF-8, UTF-16 and byte order marks. */
  public static ObjectNode parse(byte[] bytes, String what) {
    return parse(() -> MAPPER.createParser(bytes), what);
  }

  /**
   * The same for what anybody may have written: it stops at the limits of {@link BoundedParser}.
   */
  static ObjectNode parseUntrusted(InputStream in, String what) {
    return parse(() -> new BoundedParser(UNTRUSTED.createParser(in), what), what);
  }

  private static ObjectNode parse(Input input, String what) {
    try (JsonParser parser = input.open()) {
      JsonNode tree = MAPPER.readTree(parser);
      if (tree instanceof ObjectNode object) {
        return object;
      }
      throw refusal(what, "is not a JSON object");
    } catch (StreamConstraintsException e) {
      throw refusal(
          what,
          "nests deeper than %s levels, has a value of absurd length, or is over the limit of 128 MiB"
              .formatted(MAX_DEPTH));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String where =
          at == null ? "" : ", at line %s, column %s".formatted(at.getLineNr(), at.getColumnNr());
      // Jackson's message would quote the file, which may be a secret that was named by mistake.
      boolean twice = String.valueOf(e.getOriginalMessage()).startsWith("Duplicate");
      throw refusal(what, (twice ? "has a field twice" : "is not valid JSON") + where);
    } catch (CharConversionException e) {
      throw refusal(what, Text.NOT_TEXT);
    } catch (IOException e) {
      throw unreadable(what, e);
    }
  }

  public static byte[] toBytes(JsonNode node, boolean indented) {
    try {
      return (indented ? MAPPER.writerWithDefaultPrettyPrinter() : MAPPER.writer())
          .writeValueAsBytes(node);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("A tree can always be written", e);
    }
  }

  /** Makes one of Ranger's objects. */
  public static <T> T bind(JsonNode node, Class<T> type, String what) {
    try {
      return MAPPER.treeToValue(node, type);
    } catch (JsonProcessingException e) {
      throw refusal(
          what,
          "has a value of the wrong type: " + Printable.of(String.valueOf(e.getOriginalMessage())));
    }
  }

  /** The elements of a list that may be absent. */
  public static List<JsonNode> list(JsonNode parent, String field, String what) {
    List<JsonNode> elements = new ArrayList<>();
    if (parent.hasNonNull(field)) {
      if (!parent.get(field).isArray()) {
        throw refusal(what, "must have a list as " + Printable.of(field));
      }
      parent.get(field).forEach(elements::add);
    }
    return elements;
  }

  public static List<String> texts(JsonNode parent, String field, String what) {
    List<JsonNode> elements = list(parent, field, what);
    if (!elements.stream().allMatch(JsonNode::isTextual)) {
      throw refusal(what, "must have only text in " + Printable.of(field));
    }
    return elements.stream().map(JsonNode::asText).toList();
  }

  /** An object that may be absent. */
  public static ObjectNode child(JsonNode parent, String field, String what) {
    if (parent.get(field) instanceof ObjectNode object) {
      return object;
    }
    if (parent.hasNonNull(field)) {
      throw refusal(what, "must have an object as " + Printable.of(field));
    }
    return object();
  }

  /** A field that is passed over could be a misspelt deny, or a restriction of a newer Ranger. */
  public static void requireOnly(JsonNode node, Set<String> known, String what) {
    if (!node.isObject()) {
      throw refusal(what, "must be an object");
    }
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      JsonNode value = field.getValue();
      boolean saysNothing = value.isNull() || (value.isContainerNode() && value.isEmpty());
      if (!known.contains(field.getKey()) && !saysNothing) {
        throw refusal(
            what,
            "has the field \"" + Printable.of(field.getKey()) + "\", which SHIELD cannot honour");
      }
    }
  }

  /**
   * The same for any layout and any order of fields; {@code docs/design/formats/guarded-store.md}
   * defines it.
   */
  public static byte[] digest(JsonNode node) {
    MessageDigest digest = Sha256.start();
    add(digest, node);
    return digest.digest();
  }

  public static ShieldException refusal(String what, String problem) {
    return new ShieldException(Reason.SETTINGS, what + " " + problem);
  }

  public static ShieldException unreadable(String what, IOException cause) {
    return new ShieldException(
        Reason.SETTINGS, what + " cannot be read: " + IoErrors.cause(cause), cause);
  }

  private static JsonFactory factory(StreamReadConstraints.Builder limits) {
    return JsonFactory.builder()
        .streamReadConstraints(limits.maxNestingDepth(MAX_DEPTH).build())
        // A reviewer could read one of two fields, and the server the other.
        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
        .build();
  }

  private static void add(MessageDigest digest, JsonNode node) {
    if (node.isObject()) {
      add(digest, 'o', node.size());
      node.properties().stream()
          .sorted(Map.Entry.comparingByKey())
          .forEachOrdered(
              field -> {
                add(digest, 's', field.getKey());
                add(digest, field.getValue());
              });
    } else if (node.isArray()) {
      add(digest, 'a', node.size());
      node.forEach(element -> add(digest, element));
    } else if (node.isNumber()) {
      add(digest, 'n', node.decimalValue().stripTrailingZeros().toString());
    } else {
      add(digest, node.isTextual() ? 's' : 'k', node.asText());
    }
  }

  /** An encoder would give all halves of surrogate pairs the same bytes. */
  private static void add(MessageDigest digest, char kind, String text) {
    add(digest, kind, text.length());
    ByteBuffer units = ByteBuffer.allocate(Character.BYTES * text.length());
    units.asCharBuffer().put(text);
    digest.update(units);
  }

  private static void add(MessageDigest digest, char kind, int count) {
    digest.update(ByteBuffer.allocate(1 + Integer.BYTES).put((byte) kind).putInt(count).flip());
  }
}
