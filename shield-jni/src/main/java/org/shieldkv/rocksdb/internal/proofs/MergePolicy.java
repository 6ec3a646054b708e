package org.shieldkv.rocksdb.internal.proofs;

/**
 * Picks the runs to merge. Each run costs a point proof up to 900 bytes, so their number is what is
 * bounded. Merging down to the run that is smallest beside all newer ones keeps the sizes near a
 * geometric series, which is the cheapest way to hold that bound.
 */
final class MergePolicy {
  private MergePolicy() {}

  /** How many of the newest to merge, so that {@code allowed} remain at most; 1 for no merge. */
  static int take(long[] sizesNewestFirst, int allowed) {
    int take = 1;
    if (sizesNewestFirst.length > allowed) {
      double best = Double.MAX_VALUE;
      long newer = 0;
      for (int i = 0; i < sizesNewestFirst.length; i++) {
        double ratio = (double) sizesNewestFirst[i] / Math.max(1, newer);
        if (i >= sizesNewestFirst.length - allowed && ratio <= best) {
          best = ratio;
          take = i + 1;
        }
        newer += sizesNewestFirst[i];
      }
    }
    return take;
  }
}
