package org.shieldkv.bench.internal.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Trial;
import org.shieldkv.ycsb.internal.process.ScratchFolder;

/** Keeps one loaded data set in each contender's format, and gives each trial a copy of its own. */
final class LocalStage extends Stage {
  private final ScratchFolder scratch;

  LocalStage(ScratchFolder scratch) {
    this.scratch = scratch;
  }

  @Override
  Path newDataFolder(Contender owner) throws IOException {
    return Files.createDirectory(scratch.path().resolve("data-" + owner));
  }

  @Override
  void remove(Path folder) throws IOException {
    scratch.remove(folder);
  }

  @Override
  Path folderFor(Contender contender) throws IOException {
    Path folder = Files.createDirectory(scratch.path().resolve("trial-" + contender));
    copyTo(folder, contender);
    return folder;
  }

  /** This also drops its dirty pages, which the next trial would otherwise wait behind. */
  @Override
  void clear(Trial trial) throws IOException {
    scratch.remove(Path.of(trial.folder()));
  }

  @Override
  Map<String, String> settingsFor(Case subject) {
    return Map.of();
  }

  @Override
  public void close() {}

  /** Links the files that never change, and brings them into the page cache; copies the rest. */
  private void copyTo(Path trialFolder, Contender contender) throws IOException {
    Path source = loaded.get(contender.format());
    if (source == null) {
      return;
    }
    try (Stream<Path> files = Files.walk(source.resolve(Trial.DATABASE))) {
      for (Path file : files.toList()) {
        Path target = trialFolder.resolve(source.relativize(file));
        if (file.toString().endsWith(".sst") || file.toString().endsWith(".vlog")) {
          Files.createLink(target, file);
          try (InputStream table = Files.newInputStream(target)) {
            table.transferTo(OutputStream.nullOutputStream());
          }
        } else {
          Files.copy(file, target);
        }
      }
    }
  }
}
