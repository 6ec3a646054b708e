package org.shieldkv.bench.internal.trial;

/**
 * How much a workload does.
 *
 * @param scale the data in GiB. Below 1 everything shrinks with it; above 1 only the data grows.
 * @param seconds the length of a timed part that is not bounded by its data
 */
public record Sizes(double scale, double seconds) {
  public static final Sizes FULL = new Sizes(1, 4);
  public static final Sizes QUICK = new Sizes(1.0 / 16, 1);

  public long dataBytes() {
    return (long) (scale * (1L << 30));
  }

  /** The size of the block cache and of each of two memtables: under a tenth of the data in all. */
  public long cacheBytes() {
    return shrunk(32 << 20, 64 << 10);
  }

  public long files() {
    return shrunk(10_000, 10);
  }

  public long databases() {
    return shrunk(1_000, 4);
  }

  long records(int recordBytes) {
    return Math.max(1, dataBytes() / recordBytes);
  }

  /** A count and not a time, so that every contender's timed part starts from the same state. */
  long warmUp(long operationsAtFullSize) {
    return (long) Math.ceil(operationsAtFullSize * Math.min(1, seconds / FULL.seconds));
  }

  private long shrunk(long full, long least) {
    return Math.max(least, (long) (full * Math.min(1, scale)));
  }
}
