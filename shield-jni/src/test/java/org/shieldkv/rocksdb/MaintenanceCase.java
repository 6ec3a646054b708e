package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring;

/** A folder, a keyring and its {@link Maintenance} for each test. */
abstract class MaintenanceCase {
  @TempDir Path dir;
  Path db;
  ShieldSettings settings;
  Maintenance maintenance;

  @BeforeEach
  void openMaintenance() {
    db = dir.resolve("db");
    settings = SampleDatabase.keyring(dir.resolve("keyring"));
    maintenance = Maintenance.open(settings);
  }

  @AfterEach
  void closeMaintenance() {
    maintenance.close();
  }

  Report encrypt(Path path) {
    return maintenance.encrypt(Location.of(path), Progress.NONE);
  }

  Report verify(Path path) {
    return maintenance.verify(Location.of(path), Progress.NONE);
  }

  Report rekey(Selection selection, Path... paths) {
    return maintenance.rekey(Stream.of(paths).map(Location::of).toList(), selection, Progress.NONE);
  }

  void rotate() {
    try (Keyring keyring = Keyring.open(settings)) {
      keyring.rotate();
    }
  }

  /** Keeps, at each step of an operation, the folder that a killed process would leave. */
  Progress imagesOf(Path folder, List<Path> images) {
    return (file, done, total) ->
        images.add(StoredFiles.copy(folder, dir.resolve("image" + images.size())));
  }

  static void assertComplete(Report report) {
    assertThat(report.isComplete()).as("%s", report).isTrue();
  }

  static void assertRefused(Reason reason, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            ShieldException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }
}
