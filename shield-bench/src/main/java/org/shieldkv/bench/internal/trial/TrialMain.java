package org.shieldkv.bench.internal.trial;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.process.JobProcess;
import org.shieldkv.ycsb.internal.store.FailureLine;

/** The child's side of {@link Trial}. */
final class TrialMain {
  private static final int FAILED = 1;

  private TrialMain() {}

  public static void main(String[] args) throws IOException {
    Trial trial = JobProcess.request(Trial.class);
    try (DatabaseOpener opener = new DatabaseOpener(trial)) {
      if (Boolean.getBoolean(Trial.LOAD)) {
        Loader.load(opener, trial);
      } else {
        Measurement result = measure(opener, trial);
        opener.requireOffloading();
        if (trial.variant().storage() == StorageKind.LOCAL) {
          result = result.withDiskBytes(length(trial.database()));
        }
        System.out.println(Trial.RESULT + new Gson().toJson(result));
      }
    } catch (ShieldException | RocksDBException | IOException e) {
      System.err.println(FailureLine.toLine(e));
      System.exit(FAILED);
    }
  }

  static Measurement measure(DatabaseOpener opener, Trial trial)
      throws RocksDBException, IOException {
    return switch (trial.workload()) {
      case FILLRANDOM, FILLRANDOM_1K -> new Fill(opener, trial).unsynced();
      case FILLSYNC, FILLSYNC_8 -> new Fill(opener, trial).synced();
      case FILLSLOW -> new Fill(opener, trial).slow();
      case READRANDOM -> Mix.uniform(opener, trial, 0);
      case READ90_WRITE10 -> Mix.uniform(opener, trial, 0.1);
      case READ50_WRITE50 -> Mix.uniform(opener, trial, 0.5);
      case READ10_WRITE90 -> Mix.uniform(opener, trial, 0.9);
      case MIXGRAPH -> Mix.mixgraph(opener, trial);
      case COMPACTION -> HousekeepingWorkloads.compact(opener, trial);
      case YCSB_A, YCSB_B, YCSB_C, YCSB_D, YCSB_E, YCSB_F -> Ycsb.run(opener, trial);
      case MULTIGET -> BatchGets.run(opener, trial, 32);
      case MULTIGET_1000 -> BatchGets.run(opener, trial, 1000);
      case OPEN_FILES -> HousekeepingWorkloads.openFiles(opener, trial);
      case IDLE_DATABASES -> HousekeepingWorkloads.idle(opener, trial);
    };
  }

  private static long length(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
