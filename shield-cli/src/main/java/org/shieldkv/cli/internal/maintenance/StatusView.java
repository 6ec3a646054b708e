package org.shieldkv.cli.internal.maintenance;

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
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.hadoop.internal.maintenance.RootFile;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;

/** The files of a database, or below a {@code shield://} folder, as a table or as JSON. */
public record StatusView(
    String root, List<Row> rows, List<String> states, List<String> foreign, List<String> warnings) {
  private static final String PLAINTEXT = word(Classification.Kind.PLAINTEXT);

  record Row(String name, String kind, String state, long bytes, Optional<FileHeader> header) {
    Optional<KeyId> keyId() {
      return header.map(FileHeader::keyId);
    }

    Optional<KeyOrigin> origin() {
      return keyId().map(KeyOrigin::of);
    }
  }

  public static StatusView of(Path root, HeaderScan survey, List<String> warnings) {
    return new StatusView(
        root.toString(),
        survey.entries().stream()
            .map(
                entry ->
                    new Row(
                        name(root, entry.member().path()),
                        word(entry.member().kind()),
                        word(entry.header().kind()),
                        entry.bytes(),
                        entry.header().header()))
            .toList(),
        Stream.of(Classification.Kind.values()).map(StatusView::word).toList(),
        survey.listing().foreign().stream().map(path -> name(root, path)).toList(),
        warnings);
  }

  static StatusView of(String root, List<RootFile> entries) {
    return new StatusView(
        root,
        entries.stream()
            .map(
                entry ->
                    new Row(
                        entry.name(),
                        entry.kind(),
                        word(entry.state()),
                        entry.status().getLen(),
                        entry.header()))
            .toList(),
        Stream.of(RootFile.State.values()).map(StatusView::word).toList(),
        List.of(),
        List.of());
  }

  private record Total(int files, long bytes) {
    static Total of(List<Row> entries) {
      return new Total(entries.size(), entries.stream().mapToLong(Row::bytes).sum());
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

  public void print(Console console) {
    Table table = new Table(List.of("FILE", "STATE", "KEY ID", "MASTER", "BYTES"), Set.of("BYTES"));
    for (Row entry : rows) {
      table.add(
          entry.name(),
          entry.state(),
          entry.keyId().map(KeyId::fingerprint).orElse("-"),
          entry.origin().map(StatusView::master).orElse("-"),
          entry.bytes());
    }
    table.print(console);
    console.println("");
    console.println("Total: " + Total.of(rows));
    byOrigin()
        .forEach(
            (origin, entries) ->
                console.println(
                    "Under %s%s%s: %s"
                        .formatted(
                            origin,
                            origin.masterVersion().isPresent() ? " " + master(origin) : "",
                            origin.masterId().map(id -> " (id " + id + ")").orElse(""),
                            Total.of(entries))));
    Total plaintext = total(PLAINTEXT);
    console.println("Plaintext: " + (plaintext.files() == 0 ? "none" : plaintext));
    foreign.forEach(name -> console.println("Not RocksDB's: " + Printable.of(name)));
    warnings.forEach(console::warn);
  }

  String toJson() {
    JsonObject json = new JsonObject();
    json.addProperty("path", root);
    json.add("files", array(rows.stream().map(this::toJson)));
    JsonObject totals = Total.of(rows).toJson();
    states.forEach(state -> totals.add(state, total(state).toJson()));
    json.add("totals", totals);
    json.add(
        "masters",
        array(
            byOrigin().entrySet().stream()
                .map(group -> with(Total.of(group.getValue()).toJson(), group.getKey()))));
    json.add("foreign", strings(foreign.stream()));
    json.add("warnings", strings(warnings.stream()));
    return asciiOnly(
        new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(json));
  }

  private JsonObject toJson(Row entry) {
    JsonObject json = new JsonObject();
    json.addProperty("name", entry.name());
    json.addProperty("kind", entry.kind());
    json.addProperty("state", entry.state());
    json.addProperty("bytes", entry.bytes());
    entry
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
    origin.masterId().ifPresent(id -> json.addProperty("masterId", id));
    return json;
  }

  private Map<KeyOrigin, List<Row>> byOrigin() {
    Map<KeyOrigin, List<Row>> groups =
        new TreeMap<>(
            Comparator.comparing(KeyOrigin::toString)
                .thenComparing(origin -> origin.masterVersion().orElse(0))
                .thenComparing(origin -> origin.masterId().orElse("")));
    for (Row entry : rows) {
      entry
          .origin()
          .ifPresent(origin -> groups.computeIfAbsent(origin, k -> new ArrayList<>()).add(entry));
    }
    return groups;
  }

  private Total total(String state) {
    return Total.of(rows.stream().filter(entry -> entry.state().equals(state)).toList());
  }

  private static String name(Path root, Path path) {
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
