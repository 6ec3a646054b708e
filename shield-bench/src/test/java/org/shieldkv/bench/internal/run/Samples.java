package org.shieldkv.bench.internal.run;

import java.util.Arrays;
import java.util.List;
import org.shieldkv.bench.internal.trial.Measurement;

/** Made-up measurements, for tests of the arithmetic and of the reports. */
public final class Samples {
  private Samples() {}

  /** A round of one second for each count of operations. */
  public static List<Measurement> rounds(long... operations) {
    return Arrays.stream(operations).mapToObj(count -> round(count, 100 << 20, 4096)).toList();
  }

  public static Measurement round(long operations, long peakBytes, long deviceBytes) {
    return new Measurement(
        operations, 1, 2500, 0.5, peakBytes, 0, deviceBytes, 1 << 30, 0, 3 << 20);
  }
}
