package org.shieldkv.server.internal.store.valuelog.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.testing.Fuzzer;

/** Whatever is made of a value log reads as the start of its records. */
@Tag("extended")
public class ValueLogFuzzTest {

  private static final List<Edit> EDITS =
      List.of(
          new Edit(new byte[] {1}, new byte[100]),
          new Edit(new byte[] {2, 3}, null),
          new Edit(new byte[] {4}, new byte[0]));
  private static final ValueLog LOG = ValueLog.derive(new byte[32], 1);

  private static ValueLogs logs;

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    ByteBuffer file = ByteBuffer.allocate(300);
    EDITS.forEach(edit -> LogRecord.seal(LOG, file.position(), edit, true, file));

    new Fuzzer(ValueLogFuzzTest.class, scratch).seed(file.array()).run(200_000);
  }

  public static void fuzzerInitialize() throws IOException {
    logs = new ValueLogs(new LocalFolder(Fuzzer.scratch("logs")));
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Files.write(Fuzzer.scratch("logs").resolve(LOG.name()), input);
    LogScanner scanner = new LogScanner(logs, LOG, 0);
    Iterator<Edit> written = EDITS.iterator();
    for (LogRecord record = scanner.next(); record != null; record = scanner.next()) {
      Edit edit = written.next();
      assertThat(record.key()).isEqualTo(edit.key());
      assertThat(record.value()).isEqualTo(edit.value());
    }
  }
}
