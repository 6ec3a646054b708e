package org.shieldkv.bench.internal.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.StorageKind;
import org.shieldkv.bench.internal.trial.Trial;
import org.shieldkv.internal.hadoop.HadoopConfig;
import org.shieldkv.rocksdb.internal.hadoop.Configurations;
import org.shieldkv.ycsb.internal.process.ScratchFolder;

/**
 * Gives each contender a data set of its own on HDFS, which its trials use in turn: without links,
 * a copy for each would take longer than the trial. A trial's folder has the same path there as
 * here.
 */
final class HdfsStage extends Stage {
  private final ScratchFolder scratch;
  private final @Nullable LocalHdfs ownCluster;
  private final String root;
  private final FileSystem fs;

  /** Without {@code location} it starts a cluster. */
  HdfsStage(ScratchFolder scratch, @Nullable String location) throws IOException {
    this.scratch = scratch;
    String parent;
    if (location == null) {
      ownCluster = new LocalHdfs(scratch.path().resolve("hdfs"));
      parent = ownCluster.uri();
    } else {
      ownCluster = null;
      parent = location;
    }
    root = new org.apache.hadoop.fs.Path(parent + "/" + scratch.path().getFileName()).toString();
    fs =
        FileSystem.newInstance(
            new org.apache.hadoop.fs.Path(root).toUri(),
            Configurations.ofProcess(HadoopConfig.NONE));
  }

  @Override
  Path newDataFolder(Contender owner) throws IOException {
    return folderFor(owner);
  }

  @Override
  Path folderFor(Contender contender) throws IOException {
    if (loaded.containsKey(contender)) {
      bringIntoPageCache(loaded.get(contender));
    }
    return Files.createDirectories(scratch.path().resolve(contender.toString()));
  }

  @Override
  void clear(Trial trial) throws IOException {
    if (loaded.containsKey(trial.contender())) {
      Files.deleteIfExists(trial.clockFile());
    } else {
      remove(Path.of(trial.folder()));
    }
  }

  @Override
  Map<String, String> settingsFor(Case subject) {
    Map<String, String> settings =
        new HashMap<>(Map.of("shield.storage", root, "shield.storage.delete.delay", "1s"));
    if (subject.variant().storage() == StorageKind.HDFS) {
      settings.put("shield.storage.logs", "/");
    }
    if (ownCluster != null) {
      settings.put("shield.hadoop.conf", ownCluster.clientConfiguration().toString());
    }
    return settings;
  }

  @Override
  public void close() throws IOException {
    try (ownCluster;
        fs) {
      fs.delete(new org.apache.hadoop.fs.Path(root), true);
    }
  }

  /** Or the contender whose blocks the kernel happened to keep would win. */
  private void bringIntoPageCache(Path folder) throws IOException {

    RemoteIterator<LocatedFileStatus> files =
        fs.listFiles(new org.apache.hadoop.fs.Path(root + folder), true);
    while (files.hasNext()) {
      org.apache.hadoop.fs.Path file = files.next().getPath();
      if (file.getName().endsWith(".sst")) {
        try (InputStream table = fs.open(file)) {
          IOUtils.copyBytes(table, OutputStream.nullOutputStream(), 1 << 20);
        }
      }
    }
  }

  @Override
  void remove(Path folder) throws IOException {
    fs.delete(new org.apache.hadoop.fs.Path(root + folder), true);
    scratch.remove(folder);
  }
}
