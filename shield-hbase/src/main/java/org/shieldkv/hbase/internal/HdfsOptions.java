package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.text.Printable;

/**
 * The options of a table that HBase applies only to a root that is HDFS itself. A table that had
 * one before its root was encrypted keeps it, so that its other options can still be changed.
 */
public final class HdfsOptions {
  /** The 2.5 line has no constant for it. */
  private static final String ERASURE_CODING = "ERASURE_CODING_POLICY";

  private HdfsOptions() {}

  /** HBase would accept the change, and then retry it for ever. */
  public static void requireSameCoding(
      Configuration site, @Nullable TableDescriptor current, TableDescriptor next)
      throws IOException {
    String policy = current == null ? null : current.getValue(ERASURE_CODING);
    if (!Objects.equals(policy, next.getValue(ERASURE_CODING))
        && SupportedFeatures.isEncrypted(site)) {
      throw new DoNotRetryIOException(
          "The %s of %s cannot be %s under shield://, because HBase manages it only on hdfs://"
              .formatted(ERASURE_CODING, next.getTableName(), policy == null ? "set" : "changed"));
    }
  }

  /** HBase would accept it, and write files with the default number of replicas. */
  public static void requireNoNewReplication(
      Configuration site, @Nullable TableDescriptor current, TableDescriptor next)
      throws IOException {
    for (ColumnFamilyDescriptor family : next.getColumnFamilies()) {
      ColumnFamilyDescriptor before =
          current == null ? null : current.getColumnFamily(family.getName());
      short replicas = family.getDFSReplication();
      if (replicas != 0
          && (before == null || before.getDFSReplication() != replicas)
          && SupportedFeatures.isEncrypted(site)) {
        throw new DoNotRetryIOException(
            "The DFS_REPLICATION of family %s of %s has no effect under shield://; remove it"
                .formatted(Printable.of(family.getNameAsString()), next.getTableName()));
      }
    }
  }
}
