package org.shieldkv.cli.internal.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.shieldkv.ycsb.internal.client.WorkloadFiles;
import org.shieldkv.ycsb.internal.client.YcsbException;
import org.shieldkv.ycsb.internal.client.YcsbRun;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import site.ycsb.Client;

/** One of the demo's two databases. They differ only in whether they are encrypted. */
public record DemoDatabase(Path folder, Path config, boolean encrypted, int records) {
  /**
   * What reading the whole database found.
   *
   * @param valueSample the end of one value, with a character for each byte
   */
  record Contents(long records, String valueSample, Path largestTable) {}

  private static final int SAMPLE_BYTES = 32;

  /** Runs a phase of YCSB A, in a process of its own. */
  YcsbRun.Result ycsb(YcsbRun.Phase phase) throws YcsbException {
    Properties properties = WorkloadFiles.load("a");
    properties.setProperty(Client.RECORD_COUNT_PROPERTY, Integer.toString(records));
    properties.setProperty(Client.OPERATION_COUNT_PROPERTY, Integer.toString(2 * records));
    properties.setProperty(BindingSettings.DIR, folder.toString());
    properties.setProperty(BindingSettings.CONFIG, config.toString());
    properties.setProperty(BindingSettings.ENCRYPT, Boolean.toString(encrypted));
    // Compression could hide plaintext from the search. Small files make several keys to show.
    properties.setProperty("rocksdb.cf.compression", "kNoCompression");
    properties.setProperty("rocksdb.cf.write_buffer_size", "16m");
    properties.setProperty("rocksdb.cf.target_file_size_base", "16m");
    return YcsbRun.run(phase, properties, line -> {});
  }

  /** Opens the database, which moves its log into a table, and reads every record. */
  Contents read(Options options) throws RocksDBException {
    try (RocksDB db = RocksDB.open(options, folder.toString());
        RocksIterator rows = db.newIterator()) {
      long count = 0;
      String sample = "";
      for (rows.seekToFirst(); rows.isValid(); rows.next()) {
        if (count++ == 0) {
          byte[] value = rows.value();
          sample = new String(value, value.length - SAMPLE_BYTES, SAMPLE_BYTES, ISO_8859_1);
        }
      }
      rows.status();
      LiveFileMetaData largest =
          db.getLiveFilesMetaData().stream()
              .max(Comparator.comparingLong(LiveFileMetaData::size))
              .orElseThrow();
      return new Contents(count, sample, Path.of(largest.path(), largest.fileName()));
    }
  }

  /** How often each text occurs in the bytes of the files. */
  long[] search(List<String> texts) throws IOException {
    long[] hits = new long[texts.size()];
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        String bytes = Files.readString(file, ISO_8859_1);
        for (int i = 0; i < hits.length; i++) {
          hits[i] +=
              Pattern.compile(texts.get(i), Pattern.LITERAL).matcher(bytes).results().count();
        }
      }
    }
    return hits;
  }

  /** Flips one bit; a second call flips it back. */
  public static void flip(Path file, long offset) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(offset);
      int before = bytes.readByte();
      bytes.seek(offset);
      bytes.writeByte(before ^ 1);
    }
  }
}
