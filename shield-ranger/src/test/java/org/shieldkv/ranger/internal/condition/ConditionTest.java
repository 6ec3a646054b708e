package org.shieldkv.ranger.internal.condition;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException;

class ConditionTest {
  private static final Attributes CHARLIE =
      Attributes.of(
          Map.of(
              "ID",
              "Charlie",
              "sl",
              " 3",
              "SITE",
              "",
              "OP",
              "Read, Write",
              "Team",
              "Caf\u00e9 staff"),
          List.of(Map.of("SL", "9", "SITE", "x"), Map.of("site", "y")));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ID=Alice or (SL>=2 and OP=Read)",
        "id = 'Alice' OR ( sl >= 2 AND op = \"Read\" )",
        "ID==Alice||SL>=2&&OP=Read",
        "\ufeff ID=\u201cAlice\u201d Or\r\n\t(SL\u22652\u00a0And OP=\u2018Read\u2019)\n",
        "not(ID=Alice)",
        "!ID=Alice",
        "'SL'<'3.5'",
        "SL>-1",
        "OP!=Delete",
        "TEAM='Cafe\u0301 staff'",
        "SITE=x and SITE=y",
        "ID in (Alice, 'Mary Ann',Charlie)",
        "op IN(Write)and sl not in (1,2)",
        "not MISSING in (1)",
        "not MISSING=1"
      })
  void holdsHoweverItIsTyped(String text) {
    assertThat(Condition.parse(text).holdsFor(CHARLIE)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ID=charlie",
        "SL>3",
        "SL=9",
        "SL=3.0",
        "OP!=Read",
        "MISSING!=1",
        "MISSING<1",
        "ID in (Alice, charlie)",
        "OP not in (Delete, Read)",
        "MISSING not in (1)",
        "ID>0",
        "ID=Alice or SL=3 and OP=None",
        "not ID=Charlie or SL<3"
      })
  void doesNotHold(String text) {
    assertThat(Condition.parse(text).holdsFor(CHARLIE)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      value = {
        "~~#1#attribute's name",
        "SL>=#5#a value",
        "SL 2#4#expected =",
        "SL=>2#4#a value",
        "SL>=two#5#only numbers",
        "(SL=1#6#the ( at character 1",
        "SL=1)#5#closes nothing",
        "ID='Alice#4#not closed",
        "ID=Mary Ann#9#in quotes",
        "SL=1 and#9#attribute's name",
        "ID= and SL=1#5#in quotes",
        "OP='a,b'#4#comma",
        "OP=a,b#5#expected and",
        "SL in 1#7#a list like",
        "SL in ()#8#a value",
        "SL in (1 2)#10#a comma",
        "SL not 1#8#expected in",
        "2=SL#1#starts with a letter"
      })
  void aMistakeIsReportedWithItsPosition(String text, int position, String words) {
    assertThatThrownBy(() -> Condition.parse(text))
        .hasMessageStartingWith("at character " + position + ",")
        .hasMessageContaining(words);
  }

  @Test
  void sizeAndDepthAreLimited() {
    assertThat(
            Condition.parse(
                    "(".repeat(ConditionParser.MAX_DEPTH)
                        + "SL=3"
                        + ")".repeat(ConditionParser.MAX_DEPTH))
                .holdsFor(CHARLIE))
        .isTrue();
    assertThat(Condition.parse("SL=1 or ".repeat(2000) + "SL=3").holdsFor(CHARLIE)).isTrue();
    for (String text :
        List.of("(".repeat(10_000), "!".repeat(10_000), "SL=1 or ".repeat(3000) + "SL=3")) {
      assertThatThrownBy(() -> Condition.parse(text)).hasMessageContaining("the limit is");
    }
  }

  @Test
  void anyTextParsesOrIsRefused() {
    Random random = new Random(1);
    String[] pieces = {
      "SL=3", "SL", "=", "!", "<", ">", "(", ")", " and ", " or ", "not ", "'", "\"", "3", " ",
      "\ud800", "&", ","
    };
    int parsed = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(random.nextInt(8), 0, pieces.length)
              .mapToObj(n -> pieces[n])
              .collect(joining());
      Throwable thrown = catchThrowable(() -> Condition.parse(text).holdsFor(CHARLIE));
      assertThat(thrown == null || thrown instanceof ShieldException)
          .as("%s: %s", text, thrown)
          .isTrue();
      parsed += thrown == null ? 1 : 0;
    }
    assertThat(parsed).isBetween(100, 10_000);
  }
}
