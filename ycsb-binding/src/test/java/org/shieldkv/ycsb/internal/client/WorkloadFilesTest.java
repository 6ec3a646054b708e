package org.shieldkv.ycsb.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadFilesTest {
  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aMarkCarriageReturnsAndTrailingSpacesChangeNothing(String charset) throws IOException {
    String text = "\ufeffdataintegrity=true \r\ntable=größe\r\n";
    Path file = Files.writeString(temp.resolve("mine"), text, Charset.forName(charset));

    assertThat(WorkloadFiles.load(file.toString()))
        .isEqualTo(Map.of("dataintegrity", "true", "table", "größe"));
  }

  @Test
  void lettersNameTheBuiltInWorkloadsInEitherCase() {
    assertThat(WorkloadFiles.load("E")).containsEntry("scanproportion", "0.95");
    assertThatThrownBy(() -> WorkloadFiles.load("g")).hasMessageContaining("a letter from a to f");
  }
}
