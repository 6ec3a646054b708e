package org.shieldkv.cli.internal.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.shieldkv.internal.text.Printable;

/** Aligned columns of text, which may come from storage. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final Set<String> rightAligned;

  public Table(List<String> headings, Set<String> rightAligned) {
    this.rightAligned = rightAligned;
    rows.add(headings);
  }

  /** As in "1 file" and "1,024 bytes". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  public void add(Object... cells) {
    rows.add(Stream.of(cells).map(Printable::of).toList());
  }

  public void print(Console console) {
    List<String> headings = rows.get(0);
    int[] widths =
        IntStream.range(0, headings.size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
            .toArray();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        boolean right = rightAligned.contains(headings.get(i));
        line.append(right ? padding + row.get(i) : row.get(i) + padding).append("  ");
      }
      console.println(line.toString().stripTrailing());
    }
  }
}
