package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.compactions.AbstractMultiOutputCompactor;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionProgress;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionRequestImpl;
import org.apache.hadoop.hbase.regionserver.compactions.DefaultCompactor;
import org.apache.hadoop.hbase.regionserver.throttle.ThroughputController;
import org.apache.hadoop.hbase.security.User;

/** HBase's compaction, with its rules for versions, deletes and TTL, into a table. */
public final class TableCompactor extends DefaultCompactor {
  private final Worker worker;

  public TableCompactor(Configuration configuration, HStore store) {
    super(configuration, store);
    worker = new Worker(configuration, store);
  }

  @Override
  public List<Path> compact(CompactionRequestImpl request, ThroughputController throttle, User user)
      throws IOException {
    try {
      return worker.run(request, throttle, user);
    } catch (ForeignCellException e) {
      return super.compact(request, throttle, user);
    }
  }

  @Override
  public CompactionProgress getProgress() {
    return super.isCompacting() ? super.getProgress() : worker.getProgress();
  }

  @Override
  public boolean isCompacting() {
    return worker.isCompacting() || super.isCompacting();
  }

  /** The engine demands a {@link DefaultCompactor}, and only this kind takes another writer. */
  private static final class Worker extends AbstractMultiOutputCompactor<TableFileWriter> {
    Worker(Configuration configuration, HStore store) {
      super(configuration, store);
    }

    List<Path> run(CompactionRequestImpl request, ThroughputController throttle, User user)
        throws IOException {
      return compact(
          request,
          defaultScannerFactory,
          (cells, details, dropBehind, major, creationTracker) ->
              new TableFileWriter(store, createParams(details, dropBehind, major, creationTracker)),
          throttle,
          user);
    }

    @Override
    protected List<Path> commitWriter(
        TableFileWriter writer, FileDetails details, CompactionRequestImpl request)
        throws IOException {
      return writer.commitWriters(details.maxSeqId, request.isAllFiles(), request.getFiles());
    }
  }
}
