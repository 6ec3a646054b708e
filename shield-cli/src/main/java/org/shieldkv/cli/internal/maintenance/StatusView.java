package org.shieldkv.cli.internal.maintenance;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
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
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.KeyId;

/** The files of a database, or below a {@code shield://} folder, as a table or as JSON. */
public record StatusView(String root, FileSet.Inventory inventory) {
  private static final Gson GSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  private record Total(int files, long bytes) {
    static Total of(List<FileInfo> entries) {
      return new Total(entries.size(), entries.stream().mapToLong(FileInfo::bytes).sum());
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
    for (FileInfo entry : inventory.files()) {
      table.add(
          name(entry.path()),
          word(entry.state()),
          entry.key().map(KeyId::fingerprint).orElse("-"),
          entry.key().map(KeyOrigin::of).map(StatusView::master).orElse("-"),
          entry.bytes());
    }
    table.print(console);
    console.println("");
    console.println("Total: " + Total.of(inventory.files()));
    byOrigin().forEach((origin, files) -> console.println(under(origin) + Total.of(files)));
    Total plaintext = total(FileInfo.State.PLAINTEXT);
    console.println("Plaintext: " + (plaintext.files() == 0 ? "none" : plaintext));
    inventory
        .foreign()
        .forEach(path -> console.println("Not RocksDB's: " + Printable.of(name(path))));
    inventory.warnings().forEach(console::warn);
  }

  String toJson() {
    JsonObject json = new JsonObject();
    json.addProperty("path", root);
    json.add("files", array(inventory.files().stream().map(this::toJson)));
    JsonObject totals = Total.of(inventory.files()).toJson();
    for (FileInfo.State state : FileInfo.State.values()) {
      totals.add(word(state), total(state).toJson());
    }
    json.add("totals", totals);
    JsonArray masters = new JsonArray();
    byOrigin().forEach((origin, files) -> masters.add(with(Total.of(files).toJson(), origin)));
    json.add("masters", masters);
    json.add("foreign", array(inventory.foreign().stream().map(this::name)));
    json.add("warnings", array(inventory.warnings().stream()));
    return asciiOnly(GSON.toJson(json));
  }

  private JsonObject toJson(FileInfo entry) {
    JsonObject json = new JsonObject();
    json.addProperty("name", name(entry.path()));
    json.addProperty("kind", entry.kind());
    json.addProperty("state", word(entry.state()));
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

  private Map<KeyOrigin, List<FileInfo>> byOrigin() {
    Map<KeyOrigin, List<FileInfo>> groups =
        new TreeMap<>(
            Comparator.comparing(KeyOrigin::toString)
                .thenComparing(origin -> origin.masterVersion().orElse(0))
                .thenComparing(origin -> origin.masterId().orElse("")));
    for (FileInfo entry : inventory.files()) {
      entry
          .key()
          .map(KeyOrigin::of)
          .ifPresent(origin -> groups.computeIfAbsent(origin, k -> new ArrayList<>()).add(entry));
    }
    return groups;
  }

  private Total total(FileInfo.State state) {
    return Total.of(inventory.files().stream().filter(entry -> entry.is(state)).toList());
  }

  /** From the folder that was named, if it lies below that. */
  private String name(String file) {
    Path folder = Path.of(root.replaceFirst("(?i)^shield://[^/]*", ""));
    Path path = Path.of(file);
    return path.startsWith(folder) && !path.equals(folder)
        ? folder.relativize(path).toString()
        : file.replaceFirst("^(\\w+:)/", "$1//");
  }

  private static String master(KeyOrigin origin) {
    OptionalLong version = origin.masterVersion();
    return version.isPresent() ? "v" + version.getAsLong() : origin.typeName();
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static JsonElement array(Stream<?> elements) {
    return GSON.toJsonTree(elements.toList());
  }

  private static String under(KeyOrigin origin) {
    String version = origin.masterVersion().isPresent() ? " " + master(origin) : "";
    String id = origin.masterId().map(masterId -> " (id " + masterId + ")").orElse("");
    return "Under " + origin + version + id + ": ";
  }

  /** JSON allows raw C1 controls and direction marks in strings, which a terminal would obey. */
  private static String asciiOnly(String json) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < json.length(); i++) {
      char unit = json.charAt(i);
      out.append(unit < 0x7f ? String.valueOf(unit) : "\\u" + HexFormat.of().toHexDigits(unit));
    }
    return out.toString();
  }
}
