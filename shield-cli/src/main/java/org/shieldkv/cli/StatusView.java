package org.shieldkv.cli;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.internal.folder.Survey;

/** A survey as a table or as JSON. */
record StatusView(Path root, Survey survey, List<String> warnings) {
  private record Total(int files, long bytes) {
    static Total of(List<Survey.Entry> entries) {
      return new Total(entries.size(), entries.stream().mapToLong(Survey.Entry::bytes).sum());
    }

    JsonObject toJson() {
      JsonObject json = new JsonObject();
      json.addProperty("files", files);
      json.addProperty("bytes", bytes);
      return json;
    }

    @Override
    public String toString() {
      return Table.count(files, "file") + ", " + Table.count(bytes, "byte");
    }
  }

  void print(Console console) {
    Table table = new Table(List.of("FILE", "STATE", "KEY ID", "MASTER", "BYTES"), Set.of("BYTES"));
    for (Survey.Entry entry : survey.entries()) {
      table.add(
          name(entry.member().path()),
          word(entry.header().kind()),
          entry.keyId().map(KeyId::fingerprint).orElse("-"),
          entry.origin().map(StatusView::master).orElse("-"),
          entry.bytes());
    }
    table.print(console);
    console.println("");
    console.println("Total: " + Total.of(survey.entries()));
    byOrigin()
        .forEach(
            (origin, entries) ->
                console.println(
                    "Under %s%s: %s"
                        .formatted(
                            origin,
                            origin.masterVersion().isPresent() ? " " + master(origin) : "",
                            Total.of(entries))));
    Total plaintext = total(Classification.Kind.PLAINTEXT);
    console.println("Plaintext: " + (plaintext.files() == 0 ? "none" : plaintext));
    for (Path path : survey.listing().foreign()) {
      console.println("Not RocksDB's: " + Printable.of(name(path)));
    }
    warnings.forEach(console::warn);
  }

  String toJson() {
    JsonObject json = new JsonObject();
    json.addProperty("path", root.toString());
    json.add("files", array(survey.entries().stream().map(this::toJson)));
    JsonObject totals = Total.of(survey.entries()).toJson();
    for (Classification.Kind kind : Classification.Kind.values()) {
      totals.add(word(kind), total(kind).toJson());
    }
    json.add("totals", totals);
    json.add(
        "masters",
        array(
            byOrigin().entrySet().stream()
                .map(group -> with(Total.of(group.getValue()).toJson(), group.getKey()))));
    json.add("foreign", strings(survey.listing().foreign().stream().map(this::name)));
    json.add("warnings", strings(warnings.stream()));
    return asciiOnly(
        new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(json));
  }

  private JsonObject toJson(Survey.Entry entry) {
    JsonObject json = new JsonObject();
    json.addProperty("name", name(entry.member().path()));
    json.addProperty("kind", word(entry.member().kind()));
    json.addProperty("state", word(entry.header().kind()));
    json.addProperty("bytes", entry.bytes());
    entry
        .header()
        .header()
        .ifPresent(
            header -> {
              json.addProperty("store", header.store());
              json.addProperty("cipher", word(header.cipher()));
              json.addProperty("keyId", header.keyId().fingerprint());
              with(json, KeyOrigin.of(header.keyId()));
            });
    return json;
  }

  private static JsonObject with(JsonObject json, KeyOrigin origin) {
    json.addProperty("source", origin.typeName());
    json.addProperty("sourceId", origin.instance());
    origin.masterVersion().ifPresent(version -> json.addProperty("masterVersion", version));
    return json;
  }

  private Map<KeyOrigin, List<Survey.Entry>> byOrigin() {
    Map<KeyOrigin, List<Survey.Entry>> groups =
        new TreeMap<>(
            Comparator.comparing(KeyOrigin::toString)
                .thenComparing(origin -> origin.masterVersion().orElse(0)));
    for (Survey.Entry entry : survey.entries()) {
      entry
          .origin()
          .ifPresent(origin -> groups.computeIfAbsent(origin, k -> new ArrayList<>()).add(entry));
    }
    return groups;
  }

  private Total total(Classification.Kind kind) {
    return Total.of(survey.entries().stream().filter(entry -> entry.is(kind)).toList());
  }

  private String name(Path path) {
    return (path.startsWith(root) ? root.relativize(path) : path).toString();
  }

  private static String master(KeyOrigin origin) {
    OptionalLong version = origin.masterVersion();
    return version.isPresent() ? "v" + version.getAsLong() : origin.typeName();
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static JsonArray array(Stream<JsonObject> elements) {
    JsonArray array = new JsonArray();
    elements.forEach(array::add);
    return array;
  }

  private static JsonArray strings(Stream<String> elements) {
    JsonArray array = new JsonArray();
    elements.forEach(array::add);
    return array;
  }

  /** JSON allows raw C1 controls and direction marks in strings, which a terminal would obey. */
  private static String asciiOnly(String json) {
    StringBuilder out = new StringBuilder();
    json.chars()
        .forEach(
            unit ->
                out.append(
                    unit < 0x7f
                        ? Character.toString(unit)
                        : "\\u" + HexFormat.of().toHexDigits((char) unit)));
    return out.toString();
  }
}
