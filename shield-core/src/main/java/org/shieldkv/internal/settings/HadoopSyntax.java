package org.shieldkv.internal.settings;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The values of the settings of {@code shield://} and of HBase. */
public final class HadoopSyntax {
  public static final String WAL_DIR = "hbase.wal.dir";
  public static final String SNAPSHOT_DIR = "hbase.snapshot.working.dir";
  public static final String BUCKET_CACHE = "hbase.bucketcache.ioengine";
  public static final String EXPORT_TARGET = "snapshot.export.output.root";

  static final Syntax<String> TABLE =
      Syntax.matching(
          "(?!hbase:|(.*:)?zookeeper$)(\\w{1,100}:)?\\w[\\w.-]{0,150}",
          "the name of an HBase table, like shield_index or space:index");

  static final Syntax<Set<String>> PLAINTEXT_PLACES =
      (text, folder) -> {
        List<String> known = List.of(WAL_DIR, SNAPSHOT_DIR, BUCKET_CACHE, EXPORT_TARGET);
        List<String> names = Syntax.items(text.toLowerCase(Locale.ROOT));
        if (names.isEmpty() || !known.containsAll(names)) {
          throw new Syntax.Malformed("must list some of " + String.join(", ", known));
        }
        return Set.copyOf(names);
      };

  private HadoopSyntax() {}
}
