package org.shieldkv.bench.internal.report;

import com.google.common.xml.XmlEscapers;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Metric;
import org.shieldkv.bench.internal.run.Spread;
import org.shieldkv.bench.internal.trial.Contender;

/** Throughput as a ratio to stock: a bar for each median, a whisker for its spread. */
final class SvgChart {
  private static final int WIDTH = 900;
  private static final int MARGIN = 16;
  private static final int LINE = 18;
  private static final int BAR = 14;
  private static final int GAP = 10;
  private static final int PLOT_LEFT = 260;
  private static final int PLOT_WIDTH = 570;
  private static final int LEGEND_COLUMN = 140;
  private static final int MAX_TICKS = 8;
  private static final String INK = "#222";

  private final List<Comparison> comparisons;
  private final double tick;
  private final int ticks;
  private final StringBuilder grid = new StringBuilder();
  private final StringBuilder marks = new StringBuilder();
  private int y = MARGIN;

  private SvgChart(BenchReport report) {
    this.comparisons =
        report.comparisons().stream().filter(c -> c.subject().workload().measuresSpeed()).toList();
    double largest = 1;
    for (Comparison comparison : comparisons) {
      for (Contender contender : comparison.contenders()) {
        largest = Math.max(largest, ratio(comparison, contender).map(Spread::max).orElse(0.0));
      }
    }
    double step = 0.25;
    while (largest / step > MAX_TICKS) {
      step *= 2;
    }
    this.tick = step;
    this.ticks = (int) Math.ceil(largest / step);
  }

  static String of(BenchReport report) {
    return new SvgChart(report).draw(report);
  }

  private String draw(BenchReport report) {
    y += LINE;
    text(
        MARGIN, y, "font-size='16' font-weight='bold'", "Throughput as a ratio to stock RocksJava");
    for (String line : report.conditions()) {
      y += LINE;
      text(MARGIN, y, line.equals(BenchReport.QUICK) ? "font-weight='bold'" : "", line);
    }
    legend(report);
    int top = y;
    comparisons.forEach(this::group);
    axis(top);
    return "<svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s'"
            .formatted(WIDTH, y + MARGIN)
        + " font-family='sans-serif' font-size='12' fill='%s'>\n".formatted(INK)
        + "<rect width='100%' height='100%' fill='white'/>\n"
        + grid
        + marks
        + "</svg>\n";
  }

  private void legend(BenchReport report) {
    y += GAP;
    int left = PLOT_LEFT;
    for (Contender contender : report.plan().contenders()) {
      if (contender != Contender.STOCK) {
        rectangle(left, y, BAR, colour(contender));
        text(left + LINE, y + BAR - 3, "", contender.toString());
        left += LEGEND_COLUMN;
      }
    }
    y += BAR + GAP;
  }

  private void group(Comparison comparison) {
    y += GAP;
    text(PLOT_LEFT - GAP, y + BAR - 3, "text-anchor='end'", comparison.subject().toString());
    for (Contender contender : comparison.contenders()) {
      Optional<Spread> ratio = ratio(comparison, contender);
      if (contender != Contender.STOCK && ratio.isPresent()) {
        bar(contender, ratio.get());
        y += BAR;
      }
    }
  }

  private void bar(Contender contender, Spread ratio) {
    rectangle(PLOT_LEFT, y, x(ratio.median()) - PLOT_LEFT, colour(contender));
    int middle = y + BAR / 2 - 1;
    line(marks, x(ratio.min()), middle, x(ratio.max()), middle, INK);
    text(PLOT_LEFT + PLOT_WIDTH + GAP, y + BAR - 3, "", Units.ratio(ratio.median()));
  }

  private void axis(int top) {
    y += GAP;
    for (int i = 0; i <= ticks; i++) {
      int at = x(i * tick);
      line(grid, at, top, at, y, "#ddd");
      text(at, y + LINE, "text-anchor='middle'", String.format(Locale.ROOT, "%.2f", i * tick));
    }
    line(marks, x(1), top, x(1), y, INK);
    y += LINE;
  }

  private int x(double ratio) {
    return PLOT_LEFT + (int) Math.round(PLOT_WIDTH * ratio / (ticks * tick));
  }

  private void rectangle(int left, int top, int width, String colour) {
    marks.append(
        "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>\n"
            .formatted(left, top, width, BAR - 2, colour));
  }

  private static void line(StringBuilder layer, int x1, int y1, int x2, int y2, String colour) {
    layer.append(
        "<line x1='%s' y1='%s' x2='%s' y2='%s' stroke='%s' stroke-width='1'/>\n"
            .formatted(x1, y1, x2, y2, colour));
  }

  private void text(int left, int baseline, String attributes, String content) {
    String escaped = XmlEscapers.xmlContentEscaper().escape(content);
    marks.append(
        "<text x='%s' y='%s' %s>%s</text>\n".formatted(left, baseline, attributes, escaped));
  }

  private static Optional<Spread> ratio(Comparison comparison, Contender contender) {
    return comparison.ratio(contender, Contender.STOCK, Metric.OPERATIONS_PER_SECOND);
  }

  /** Colours that stay apart under the common forms of colour blindness. */
  private static String colour(Contender contender) {
    return switch (contender) {
      case STOCK_OFFLOAD -> "#999999";
      case SHIELD_OFFLOAD -> "#cc79a7";
      case SHIELD -> "#0072b2";
      case SHIELD_WRITE -> "#56b4e9";
      case SHIELD_SERVICE -> "#009e73";
      case SHIELD_STRICT -> "#e69f00";
      case SHIELD_PERIODIC -> "#f0e442";
      case SHIELD_TWIN -> "#882255";
      case SHIELD_COUNTER -> "#555555";
      case GUARDED -> "#d55e00";
      case GUARDED_LABELS -> "#332288";
      case GUARDED_REMOTE -> "#44aa99";
      case GUARDED_GRAMINE -> "#aa4499";
      case SEPARATED -> "#117733";
      case SEPARATED_MVSTORE -> "#999933";
      case SEPARATED_TWIN -> "#882255";
      case STOCK, ENCRYPTED_ENV -> "#b0b0b0";
    };
  }
}
