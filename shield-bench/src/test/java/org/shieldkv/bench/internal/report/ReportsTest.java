package org.shieldkv.bench.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.bench.internal.run.Samples.rounds;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD;
import static org.shieldkv.bench.internal.trial.Contender.STOCK;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.bench.internal.run.Case;
import org.shieldkv.bench.internal.run.Comparison;
import org.shieldkv.bench.internal.run.Plan;
import org.shieldkv.bench.internal.trial.Sizes;
import org.shieldkv.bench.internal.trial.Workload;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ReportsTest {
  private static final Comparison FILL =
      new Comparison(
          Case.standard(Workload.FILLRANDOM),
          Map.of(STOCK, rounds(1000, 2000, 1000), SHIELD, rounds(500, 800, 1500)));

  @Test
  void theTablesGiveMediansAndSpreads() {
    assertThat(TextReport.medians(FILL).replaceAll(" +", " "))
        .contains("| stock | 1,000 | - | 2.50 us | 500 us | 100 MiB | 4 B | 1.00 GiB | - |")
        .contains("| shield | 800 | 0.500 (0.400 to 1.500) |", "| 3.00 MiB |");
  }

  @Test
  void theJsonHoldsEveryRoundAndSaysThatCasesAreStillMissing() {
    JsonObject run = JsonParser.parseString(JsonReport.of(report(Sizes.FULL))).getAsJsonObject();
    JsonObject fill = run.getAsJsonArray("cases").get(0).getAsJsonObject();
    JsonObject shield = fill.getAsJsonObject("contenders").getAsJsonObject("shield");

    assertThat(run.get("complete").getAsBoolean()).isFalse();
    assertThat(shield.getAsJsonArray("rounds"))
        .extracting(round -> round.getAsJsonObject().get("operations").getAsInt())
        .containsExactly(500, 800, 1500);
    assertThat(shield.getAsJsonObject("ratios_to_stock").get("operations_per_second"))
        .hasToString("{\"median\":0.5,\"min\":0.4,\"max\":1.5}");
  }

  @Test
  void theChartIsWellFormedAndABarsLengthIsItsRatio() throws Exception {
    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(SvgChart.of(report(Sizes.FULL)))));

    assertThat(chart.getDocumentElement().getTextContent()).contains("<AT&T>", "fillrandom");
    assertThat(evaluate(chart, "//rect[last()]/@x + //rect[last()]/@width"))
        .isEqualTo(evaluate(chart, "//text[. = '0.50']/@x"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyFormSaysSoIfTheRunWasQuick(boolean quick) {
    assertThat(forms(report(quick ? Sizes.QUICK : Sizes.FULL)))
        .allMatch(form -> form.contains("QUICK RUN") == quick);
  }

  @Test
  void noFormDependsOnTheLocale() {
    List<String> usual = forms(report(Sizes.QUICK));
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    try {
      assertThat(forms(report(Sizes.QUICK))).isEqualTo(usual);
    } finally {
      Locale.setDefault(before);
    }
  }

  private static List<String> forms(BenchReport report) {
    return List.of(
        TextReport.heading(report),
        TextReport.footing(report),
        JsonReport.of(report),
        SvgChart.of(report));
  }

  private static BenchReport report(Sizes sizes) {
    Plan plan = new Plan(Plan.cases(List.of(), List.of()), Set.of(SHIELD), 3, sizes, 20);
    Host host = new Host("<AT&T>", 2, 1L << 33, "6.1", "ext4", "17");
    return new BenchReport(plan, host, List.of(), List.of()).with(FILL);
  }

  private static String evaluate(Document document, String path) throws Exception {
    return XPathFactory.newInstance().newXPath().evaluate(path, document);
  }
}
