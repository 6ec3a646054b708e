package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.monitoring.MonitoredTask;
import org.apache.hadoop.hbase.regionserver.CreateStoreFileWriterParams;
import org.apache.hadoop.hbase.regionserver.DefaultStoreFlusher;
import org.apache.hadoop.hbase.regionserver.FlushLifeCycleTracker;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.MemStoreSnapshot;
import org.apache.hadoop.hbase.regionserver.throttle.ThroughputController;

/** HBase's flush, with its coprocessors and throttle, into a table. */
public final class TableFlusher extends DefaultStoreFlusher {
  public TableFlusher(Configuration configuration, HStore store) {
    super(configuration, store);
  }

  @Override
  public List<Path> flushSnapshot(
      MemStoreSnapshot snapshot,
      long sequenceId,
      MonitoredTask status,
      ThroughputController throttle,
      FlushLifeCycleTracker tracker,
      Consumer<Path> creationTracker)
      throws IOException {
    if (snapshot.getCellsCount() == 0) {
      return List.of();
    }
    TableFileWriter writer =
        new TableFileWriter(
            store,
            CreateStoreFileWriterParams.create()
                .compression(store.getColumnFamilyDescriptor().getCompressionType())
                .includeMVCCReadpoint(true)
                .writerCreationTracker(creationTracker));
    status.setStatus("Flushing " + store + ": writing a table");
    try (InternalScanner cells = createScanner(snapshot.getScanners(), tracker)) {
      performFlush(cells, writer, throttle);
    } catch (ForeignCellException e) {
      writer.abortWriters();
      return super.flushSnapshot(snapshot, sequenceId, status, throttle, tracker, creationTracker);
    } catch (IOException | RuntimeException e) {
      writer.abortWriters();
      throw e;
    }
    return writer.commitWriters(sequenceId, false);
  }
}
