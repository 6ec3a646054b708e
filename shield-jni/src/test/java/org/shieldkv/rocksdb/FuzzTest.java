package org.shieldkv.rocksdb;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.rocksdb.internal.folder.FolderFuzzTarget;
import org.shieldkv.rocksdb.internal.offload.JobFuzzTarget;
import org.shieldkv.testing.Fuzzer;

/** Fuzzes the readers of RocksDB's own formats, starting from what a real database wrote. */
@Timeout(1800)
@Tag("extended")
class FuzzTest extends OffloadTestCase {

  @Test
  void manifestsAndOptionsFiles(@TempDir Path scratch) throws Exception {
    fill(plainOptions("", "enable_blob_files=true"), 100);

    new Fuzzer(FolderFuzzTarget.class, scratch)
        .seedsIn(Path.of(path("db")))
        .option("-max_len=2000")
        .run(300_000);
  }

  @Test
  void compactionJobsAndTheirResults(@TempDir Path scratch) throws Exception {
    Fuzzer fuzzer = new Fuzzer(JobFuzzTarget.class, scratch);
    CompactionService recorder =
        job -> {
          byte[] result = work(job).orElseThrow();
          fuzzer.seed(job.toBytes()).seed(result);
          Files.writeString(scratch.resolve("id"), job.job().id());
          return Optional.of(result);
        };
    compactLevelZero(withTwoTables(recorder), 1);
    assertCounts(1, 0, 0);

    fuzzer.run(300_000);
  }
}
