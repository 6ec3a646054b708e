package org.shieldkv.bench.internal.run;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.DataSet;
import org.shieldkv.bench.internal.trial.Trial;

/** Provides the folders that trials run in, each with its workload's data set. */
interface Stage extends Closeable {
  /** Builds a data set in a folder, as {@link Trial#load} does. */
  interface Loader {
    void load(Path folder) throws IOException;
  }

  /** What tells one data set from another. */
  record Shape(DataSet dataSet, int valueBytes) {
    static final Shape NONE = new Shape(DataSet.NONE, 0);

    static Shape of(Case subject) {
      return new Shape(subject.workload().dataSet(), subject.variant().valueBytes());
    }
  }

  /** Removes the data sets that {@code subject} cannot use, so that the disk holds one at most. */
  void switchTo(Case subject) throws IOException;

  void loadIfMissing(Contender contender, Loader loader) throws IOException;

  Path folderFor(Contender contender) throws IOException;

  /** Takes back the folder of a trial that has ended. */
  void clear(Trial trial) throws IOException;

  /** The {@code shield.storage} settings of a case. */
  Map<String, String> settingsFor(Case subject);
}
