package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.internal.settings.Setting;

/** Holds the manual to the code. {@link GuidesIT} runs its commands. */
class ManualTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final String GENERATED = "<!-- ManualTest generates the rest of this page. -->\n";

  private static String read(String page) throws IOException {
    return Files.readString(ROOT.resolve(page));
  }

  private static List<Path> filesNamed(String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(ROOT)) {
      return all.filter(
              file -> !ROOT.relativize(file).toString().matches("(.*/)?(target|\\.git|\\.deps)/.*"))
          .filter(file -> file.toString().matches(pattern))
          .toList();
    }
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String proseOf(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^ *```.*?^ *```$", "");
  }

  /** After a change, copy {@code target/commands.md} over the page. */
  @Test
  void theListOfCommandsIsTheirHelp() throws IOException {
    String page = read("docs/reference/commands.md");
    String expected =
        page.substring(0, page.indexOf(GENERATED)) + GENERATED + CommandReference.markdown();
    Files.writeString(Path.of("target/commands.md"), expected);

    assertThat(page).isEqualTo(expected);
  }

  @Test
  void everyExitCodeAndReasonIsExplained() throws IOException {
    String page = read("docs/reference/errors.md");

    Exit.meanings().forEach((code, meaning) -> assertThat(page).contains(code + " | " + meaning));
    assertThat(Reason.values())
        .allSatisfy(reason -> assertThat(page).contains("| `" + reason + "` |"));
  }

  @Test
  void theListOfSettingsHasEachOnceAndNoOther() throws IOException {
    assertThat(found("(?m)^\\| `(shield\\.[a-z.]+)` \\|", read("docs/reference/settings.md")))
        .containsExactlyInAnyOrderElementsOf(Setting.table().stream().map(Setting::name).toList());
  }

  @Test
  void everyLinkLeadsToAPageAndAHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : filesNamed(".*\\.md")) {
      for (String link : found("\\]\\((?!https?:)([^)]+)\\)", proseOf(page))) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (Files.notExists(target)
            || (parts.length == 2 && !anchorsOf(target).contains(parts[1]))) {
          broken.add(ROOT.relativize(page) + ": " + link);
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  @Test
  void everyPageThatTheCodeNamesExists() throws IOException {
    Set<String> named = new TreeSet<>();
    for (Path source : filesNamed(".*\\.(java|cc|h|proto|cmake)")) {
      named.addAll(found("(docs/[\\w/-]+\\.md)", Files.readString(source)));
    }

    assertThat(named).isNotEmpty().allSatisfy(page -> assertThat(ROOT.resolve(page)).exists());
  }

  @Test
  void theContentsListEveryPage() throws IOException {
    Path docs = ROOT.resolve("docs");

    assertThat(found("\\]\\(([^)#]+)", read("docs/README.md")))
        .containsAll(
            filesNamed(".*/docs/.*(?<!README)\\.md").stream()
                .map(page -> docs.relativize(page).toString())
                .toList());
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return found("(?m)^#+ (.*)", proseOf(page)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
