package org.shieldkv.bench.internal.run;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.DataSet;
import org.shieldkv.bench.internal.trial.Trial;

/** Provides the folders that trials run in, each with its workload's data set. */
abstract class Stage implements Closeable {
  /** Builds a data set in a folder, as {@link Trial#load} does. */
  interface Loader {
    void load(Path folder) throws IOException;
  }

  /** The folders of the data sets, which all have the shape below. */
  final Map<Contender, Path> loaded = new EnumMap<>(Contender.class);

  private DataSet dataSet = DataSet.NONE;
  private int valueBytes;

  /** Removes the data sets that {@code subject} cannot use, so that the disk holds one at most. */
  final void switchTo(Case subject) throws IOException {
    if (subject.workload().dataSet() != dataSet || subject.variant().valueBytes() != valueBytes) {
      for (Path folder : loaded.values()) {
        remove(folder);
      }
      loaded.clear();
      dataSet = subject.workload().dataSet();
      valueBytes = subject.variant().valueBytes();
    }
  }

  /** {@code owner} is the contender that writes the data set. */
  final void loadIfMissing(Contender owner, Loader loader) throws IOException {
    if (dataSet != DataSet.NONE && !loaded.containsKey(owner)) {
      Path folder = newDataFolder(owner);
      loader.load(folder);
      loaded.put(owner, folder);
    }
  }

  abstract Path newDataFolder(Contender owner) throws IOException;

  abstract Path folderFor(Contender contender) throws IOException;

  abstract void remove(Path folder) throws IOException;

  /** Takes back the folder of a trial that has ended. */
  abstract void clear(Trial trial) throws IOException;

  /** The {@code shield.storage} settings of a case. */
  abstract Map<String, String> settingsFor(Case subject);
}
