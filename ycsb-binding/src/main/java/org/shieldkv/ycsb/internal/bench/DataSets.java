package org.shieldkv.ycsb.internal.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.shieldkv.ycsb.internal.process.ScratchFolder;
import org.shieldkv.ycsb.internal.trial.Contender;
import org.shieldkv.ycsb.internal.trial.DataSet;
import org.shieldkv.ycsb.internal.trial.Trial;

/** Keeps one loaded data set in each contender's format, and gives each trial a copy of its own. */
final class DataSets {
  /** Builds a data set in a folder, as {@link Trial#load} does. */
  interface Loader {
    void load(Path folder) throws IOException;
  }

  private record Shape(DataSet dataSet, int valueBytes) {}

  private final ScratchFolder scratch;
  private final Map<Contender, Path> loaded = new EnumMap<>(Contender.class);
  private Shape shape = new Shape(DataSet.NONE, 0);

  DataSets(ScratchFolder scratch) {
    this.scratch = scratch;
  }

  /** Removes the data sets that {@code subject} cannot use, so that the disk holds one at most. */
  void switchTo(Case subject) throws IOException {
    Shape needed = new Shape(subject.workload().dataSet(), subject.variant().valueBytes());
    if (!needed.equals(shape)) {
      for (Path folder : List.copyOf(loaded.values())) {
        scratch.remove(folder);
      }
      loaded.clear();
      shape = needed;
    }
  }

  void loadIfMissing(Contender contender, Loader loader) throws IOException {
    if (shape.dataSet() != DataSet.NONE && !loaded.containsKey(contender.format())) {
      Path folder = Files.createDirectory(scratch.path().resolve("data-" + contender.format()));
      loader.load(folder);
      loaded.put(contender.format(), folder);
    }
  }

  /** Links the tables, which never change, and brings them into the page cache; copies the rest. */
  void copyTo(Path trialFolder, Contender contender) throws IOException {
    Path source = loaded.get(contender.format());
    if (source == null) {
      return;
    }
    Path copy = Files.createDirectory(trialFolder.resolve(Trial.DATABASE));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(source.resolve(Trial.DATABASE))) {
      for (Path file : files) {
        Path target = copy.resolve(file.getFileName());
        if (file.toString().endsWith(".sst")) {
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
