package org.shieldkv.server.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrantedPathsTest {
  @ParameterizedTest
  @CsvSource({
    "hdfs://nn:8020/data/db/000001.sst, true",
    "hdfs://nn:8020/data, false",
    "hdfs://nn:8020/database/000001.sst, false",
    "hdfs://nn:8020/data/../other/000001.sst, false",
    "hdfs://nn:8020/data/db/.., false",
    "hdfs://nn:80201/data/000001.sst, false",
    "hdfs://whole/any/000001.sst, true",
    "hdfs://whole.example/000001.sst, false",
    "hdfs://whole@elsewhere/000001.sst, false",
    "file:/data/000001.sst, false",
    "/data/000001.sst, false"
  })
  void onlyWhatIsUnderARootIsCovered(String location, boolean covered) {
    assertThat(new GrantedPaths(List.of("hdfs://nn:8020/data", "hdfs://whole")).cover(location))
        .isEqualTo(covered);
  }
}
