package org.shieldkv.hbase;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.SnapshotDescription;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.MasterObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.regionserver.StoreUtils;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.FSTableDescriptors;
import org.apache.hadoop.hbase.util.FSUtils;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hbase.internal.HdfsOptions;
import org.shieldkv.hbase.internal.SupportedFeatures;
import org.shieldkv.internal.text.Printable;

/**
 * A master coprocessor that refuses a table definition under which regions could not open or be
 * read, or which asks for what {@code shield://} cannot do.
 *
 * <p>It is loaded by default when the root is on {@code shield://}. A site that sets {@code
 * hbase.coprocessor.master.classes} must list it there.
 */
public final class RegionStoreGuard implements MasterCoprocessor, MasterObserver {
  private static final String TABLES = RocksStoreEngine.class.getName();
  private static final String BOTH = HFileStoreEngine.class.getName();

  /** For HBase. */
  public RegionStoreGuard() {}

  @Override
  public Optional<MasterObserver> getMasterObserver() {
    return Optional.of(this);
  }

  /** This comes before HBase's own checks, which would speak of a class and not of the option. */
  @Override
  public TableDescriptor preCreateTableRegionsInfos(
      ObserverContext<MasterCoprocessorEnvironment> context, TableDescriptor table)
      throws IOException {
    Configuration cluster = context.getEnvironment().getConfiguration();
    HdfsOptions.requireSameCoding(cluster, null, table);
    HdfsOptions.requireNoNewReplication(cluster, null, table);
    return table;
  }

  @Override
  public void preCreateTable(
      ObserverContext<MasterCoprocessorEnvironment> context,
      TableDescriptor table,
      RegionInfo[] regions)
      throws IOException {
    requireSupported(context.getEnvironment().getConfiguration(), table);
  }

  @Override
  public void preCloneSnapshot(
      ObserverContext<MasterCoprocessorEnvironment> context,
      SnapshotDescription snapshot,
      TableDescriptor table)
      throws IOException {
    Configuration cluster = context.getEnvironment().getConfiguration();
    HdfsOptions.requireSameCoding(cluster, null, table);
    requireSupported(cluster, table);
  }

  @Override
  public void preRestoreSnapshot(
      ObserverContext<MasterCoprocessorEnvironment> context,
      SnapshotDescription snapshot,
      TableDescriptor table)
      throws IOException {
    Configuration cluster = context.getEnvironment().getConfiguration();
    HdfsOptions.requireSameCoding(
        cluster,
        FSTableDescriptors.getTableDescriptorFromFs(
            CommonFSUtils.getRootDirFileSystem(cluster),
            CommonFSUtils.getRootDir(cluster),
            table.getTableName()),
        table);
    requireSupported(cluster, table);
  }

  @Override
  public TableDescriptor preModifyTable(
      ObserverContext<MasterCoprocessorEnvironment> context,
      TableName name,
      TableDescriptor current,
      TableDescriptor next)
      throws IOException {
    Configuration cluster = context.getEnvironment().getConfiguration();
    HdfsOptions.requireSameCoding(cluster, current, next);
    HdfsOptions.requireNoNewReplication(cluster, current, next);
    requireSupported(cluster, next);
    for (ColumnFamilyDescriptor family : next.getColumnFamilies()) {
      ColumnFamilyDescriptor before = current.getColumnFamily(family.getName());
      String engine = before == null ? "" : engineOf(cluster, current, before);
      boolean reads =
          List.of(TABLES, BOTH).contains(engineOf(cluster, next, family)) && !family.isMobEnabled();
      if (!reads
          && (engine.equals(TABLES)
              || (engine.equals(BOTH) && holdsTables(cluster, name, family)))) {
        throw new DoNotRetryIOException(
            ("Family %s of %s still has files of the region store. Set its %s to %s, run a major"
                    + " compaction, and wait until the old files are archived")
                .formatted(
                    Printable.of(family.getNameAsString()),
                    name,
                    StoreEngine.STORE_ENGINE_CLASS_KEY,
                    BOTH));
      }
    }
    return next;
  }

  private static void requireSupported(Configuration cluster, TableDescriptor table)
      throws IOException {
    for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
      String engine = engineOf(cluster, table, family);
      if (List.of(TABLES, BOTH).contains(engine)) {
        SupportedFeatures.requireHBase();
      } else if (engine.toLowerCase(Locale.ROOT).contains("shieldkv")) {
        throw new DoNotRetryIOException(
            "There is no engine \"%s\"; write %s or %s"
                .formatted(Printable.of(engine), TABLES, BOTH));
      }
      if (engine.equals(TABLES)) {
        SupportedFeatures.require(
            table.getTableName(),
            family,
            StoreUtils.createStoreConfiguration(cluster, table, family));
        SupportedFeatures.mountOf(CommonFSUtils.getRootDirFileSystem(cluster));
      }
    }
  }

  private static String engineOf(
      Configuration cluster, TableDescriptor table, ColumnFamilyDescriptor family) {
    return StoreUtils.createStoreConfiguration(cluster, table, family)
        .get(StoreEngine.STORE_ENGINE_CLASS_KEY, "");
  }

  private static boolean holdsTables(
      Configuration cluster, TableName table, ColumnFamilyDescriptor family) throws IOException {
    FileSystem fs = CommonFSUtils.getRootDirFileSystem(cluster);
    for (Path region :
        FSUtils.getRegionDirs(
            fs, CommonFSUtils.getTableDir(CommonFSUtils.getRootDir(cluster), table))) {
      FileStatus[] files = CommonFSUtils.listStatus(fs, new Path(region, family.getNameAsString()));
      if (files != null
          && Stream.of(files)
              .anyMatch(file -> file.isFile() && FileNames.isTable(file.getPath()))) {
        return true;
      }
    }
    return false;
  }
}
