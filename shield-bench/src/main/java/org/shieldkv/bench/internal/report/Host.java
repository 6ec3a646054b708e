package org.shieldkv.bench.internal.report;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The machine that a benchmark ran on. */
public record Host(
    String processor, int cores, long memoryBytes, String kernel, String fileSystem, String java) {

  /** Describes this machine, with the file system that holds {@code folder}. */
  public static Host of(Path folder) throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    return new Host(
        processor,
        Runtime.getRuntime().availableProcessors(),
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
        System.getProperty("os.version"),
        Files.getFileStore(folder).type(),
        System.getProperty("java.version"));
  }

  @Override
  public String toString() {
    return "%s, %s cores, %s, Linux %s, %s, Java %s"
        .formatted(processor, cores, Units.bytes((double) memoryBytes), kernel, fileSystem, java);
  }
}
