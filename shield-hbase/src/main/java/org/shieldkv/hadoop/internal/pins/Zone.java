package org.shieldkv.hadoop.internal.pins;

import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** How a path in a root is pinned. Listing is the rule, and the others are for HBase's speed. */
public enum Zone {
  /** Its folder's list names it. */
  LISTED,
  /** It has a voucher beside it, since all servers write here at once, and read only by name. */
  VOUCHED,
  /** Only the process that writes it reads it, and remembers its pin. */
  SCRATCH;

  private static final Pattern POOL =
      Pattern.compile("(oldWALs|archive|mobdir|staging|\\.?corrupt)(/.*)?", Pattern.DOTALL);

  /** The master counts them before it completes a snapshot. */
  private static final Pattern REGION_MANIFEST =
      Pattern.compile("\\.hbase-snapshot/(\\.tmp/)?[^./][^/]*/region-manifest\\.[0-9a-f]+");

  /** Unfinished flushes, compactions and log splits; and back references, which nobody reads. */
  private static final Pattern UNFINISHED =
      Pattern.compile(
          "(.*/([0-9a-f]{32}|1588230740)|mobdir)/\\.tmp(/.*)?"
              + "|.*/recovered\\.edits/[^/]+\\.temp"
              + "|archive/.*/\\.links-.*",
          Pattern.DOTALL);

  /** A master renames a region server's folder to the first, and an old master's to the second. */
  private static final Pattern GIVEN_UP = Pattern.compile(".*/WALs/[^/]+-(splitting|dead)/[^/]+");

  /** Whether it is a log of a server that HBase takes for dead. */
  public static boolean isGivenUp(Path file) {
    return GIVEN_UP.matcher(file.toUri().getPath()).matches();
  }

  /** {@code relative} is from the root, with no slash at either end. */
  static Zone of(String relative) {
    if (UNFINISHED.matcher(relative).matches()) {
      return SCRATCH;
    }
    return isInPool(relative) || REGION_MANIFEST.matcher(relative).matches() ? VOUCHED : LISTED;
  }

  /** Whether no folder between it and the root has a list. */
  static boolean isInPool(String relative) {
    return POOL.matcher(relative).matches();
  }
}
