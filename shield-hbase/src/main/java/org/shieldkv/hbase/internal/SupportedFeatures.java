package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompressionType;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.internal.text.Printable;

/** What the region store can do. It refuses the rest before a region opens. */
public final class SupportedFeatures {
  private static final Pattern LINES = Pattern.compile("2\\.[56]\\.\\d.*");

  /** By name, since its package depends on this one. */
  private static final String ENGINE = "org.shieldkv.hbase.RocksStoreEngine";

  private static final String REMEDY =
      ". If a family already uses it, upgrade SHIELD, or go back to the HBase that wrote the family"
          + " and convert it out; see docs/guides/region-store.md";

  /** An HFile's default is 64 KiB, which suits its larger index entries. */
  private static final int DEFAULT_BLOCK_BYTES = 8 << 10;

  private static volatile @Nullable HBaseVersionHooks hooks;

  private SupportedFeatures() {}

  /** Fails unless the HBase of this process has all that the region store needs of it. */
  public static void requireHBase() throws IOException {
    hooks();
  }

  static HBaseVersionHooks hooks() throws IOException {
    HBaseVersionHooks found = hooks;
    if (found == null) {
      found = findHooks(VersionInfo.getVersion());
      hooks = found;
    }
    return found;
  }

  static HBaseVersionHooks findHooks(String version) throws IOException {
    String subject = "The region store does not work with HBase " + Printable.of(version);
    if (!LINES.matcher(version).matches()) {
      throw new DoNotRetryIOException(subject + ", which is not of the 2.5 or 2.6 line" + REMEDY);
    }
    try {
      Set<String> missing = LinkageCheck.missingFor(Class.forName(ENGINE));
      if (missing.isEmpty()) {
        return new HBaseVersionHooks();
      }
      throw new DoNotRetryIOException(
          subject + ", because this is missing: " + String.join(", ", missing) + REMEDY);
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new DoNotRetryIOException(subject + ", because of " + e + REMEDY, e);
    }
  }

  /** Whether the root is on {@code shield://}. */
  public static boolean isEncrypted(Configuration site) throws IOException {
    return Mount.isShield(CommonFSUtils.getRootDir(site).toString());
  }

  public static Mount mountOf(FileSystem root) throws DoNotRetryIOException {
    return Mount.of(root)
        .orElseThrow(
            () ->
                new DoNotRetryIOException(
                    "The region store needs hbase.rootdir to be a shield:// URI"));
  }

  /** {@code configuration} is the family's, over the table's and the cluster's. */
  public static void require(
      TableName table, ColumnFamilyDescriptor family, Configuration configuration)
      throws DoNotRetryIOException {
    String subject =
        "Family %s of %s cannot use the region store: "
            .formatted(Printable.of(family.getNameAsString()), table);
    if (table.isSystemTable()
        || table.getNamespaceAsString().equals("master")
        || configuration.getBoolean(HRegion.USE_META_CELL_COMPARATOR, false)) {
      throw new DoNotRetryIOException(
          subject
              + "it is HBase's own; set the engine for a table or a family, not in hbase-site.xml");
    }
    if (family.isMobEnabled()) {
      throw new DoNotRetryIOException(subject + "it has IS_MOB");
    }
    if (family.getEncryptionType() != null) {
      throw new DoNotRetryIOException(
          subject + "it has ENCRYPTION, which SHIELD's replaces; remove that");
    }
    for (Compression.Algorithm algorithm :
        List.of(
            family.getCompressionType(),
            family.getMinorCompactionCompressionType(),
            family.getMajorCompactionCompressionType())) {
      if (compression(algorithm).isEmpty()) {
        throw new DoNotRetryIOException(
            subject
                + "RocksDB lacks "
                + algorithm
                + "; choose SNAPPY, LZ4, ZSTD, GZ, BZIP2 or NONE");
      }
    }
  }

  static Optional<CompressionType> compression(Compression.Algorithm algorithm) {
    return Optional.ofNullable(
        switch (algorithm) {
          case NONE -> CompressionType.NO_COMPRESSION;
          case SNAPPY -> CompressionType.SNAPPY_COMPRESSION;
          case LZ4 -> CompressionType.LZ4_COMPRESSION;
          case ZSTD -> CompressionType.ZSTD_COMPRESSION;
          case GZ -> CompressionType.ZLIB_COMPRESSION;
          case BZIP2 -> CompressionType.BZLIB2_COMPRESSION;
          default -> null;
        });
  }

  static int blockBytes(ColumnFamilyDescriptor family) {
    return family.getBlocksize() == HConstants.DEFAULT_BLOCKSIZE
        ? DEFAULT_BLOCK_BYTES
        : family.getBlocksize();
  }
}
