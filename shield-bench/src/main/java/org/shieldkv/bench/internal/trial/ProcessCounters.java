package org.shieldkv.bench.internal.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Linux has counted for this process, RocksDB's background threads included. */
record ProcessCounters(long cpuNanos, long residentBytes, long peakBytes, long deviceBytes) {
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final Path IO = Path.of("/proc/self/io");

  static ProcessCounters now() throws IOException {
    List<String> status = Files.readAllLines(STATUS);
    return new ProcessCounters(
        ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(),
        1024 * field(status, "VmRSS"),
        1024 * field(status, "VmHWM"),
        deviceBytesSoFar());
  }

  /** Pages count when they become dirty, unless their file goes before they are written. */
  private static long deviceBytesSoFar() throws IOException {
    if (!Files.exists(IO)) {
      return 0; // A kernel without I/O accounting. Reports then leave these figures out.
    }
    List<String> io = Files.readAllLines(IO);
    return field(io, "write_bytes") - field(io, "cancelled_write_bytes");
  }

  private static long field(List<String> lines, String name) throws IOException {
    for (String line : lines) {
      if (line.startsWith(name + ":")) {
        return Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    throw new IOException("This kernel does not report " + name + "; benchmark on plain Linux");
  }
}
