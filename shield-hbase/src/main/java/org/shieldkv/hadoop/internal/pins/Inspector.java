package org.shieldkv.hadoop.internal.pins;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Looks inside files, for the lists. */
public interface Inspector {
  /** Returns a pin of the file as it is now, or throws unless the file is as {@code expected}. */
  Pin inspect(Path file, ExpectedPins expected) throws IOException;
}
