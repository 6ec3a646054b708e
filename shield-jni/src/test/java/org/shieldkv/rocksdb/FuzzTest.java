package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.shieldkv.rocksdb.internal.folder.FolderFuzzTarget;

/** Runs Jazzer, seeded, on our readers of RocksDB's own formats. */
class FuzzTest extends DatabaseTestCase {
  @Test
  void manifestsAndOptionsFiles() throws Exception {
    fill(plainOptions("", "enable_blob_files=true"), 100);
    int runs = quickOrLong(3000, 300_000);
    Path findings = Path.of("target").toAbsolutePath();

    String output =
        new ChildJvm(Files.createDirectory(folder.resolve("scratch")))
            .run(
                0,
                Jazzer.class.getName(),
                "--target_class=" + FolderFuzzTarget.class.getName(),
                "--instrumentation_includes=org.shieldkv.rocksdb.**",
                "--custom_hook_includes=org.shieldkv.rocksdb.**",
                "--reproducer_path=" + findings,
                "-artifact_prefix=" + findings + "/",
                "-max_len=2000",
                "-seed=1",
                "-runs=" + runs,
                path("db"));

    // libFuzzer runs an input again if it suspects a leak, and counts that too.
    assertThat(Integer.parseInt(output.replaceFirst("(?s).*Done (\\d+) runs.*", "$1")))
        .isGreaterThanOrEqualTo(runs);
  }
}
