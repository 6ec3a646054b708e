package org.shieldkv.ycsb.internal.client;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keysource.KeySourcesConfig;
import org.shieldkv.ycsb.ShieldClient;
import org.shieldkv.ycsb.internal.process.JobProcess;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import site.ycsb.Client;
import site.ycsb.workloads.CoreWorkload;

/** One phase of a workload, run by the stock client in a process of its own. */
public final class YcsbRun {
  /** The two phases of a workload. */
  public enum Phase {
    LOAD,
    RUN;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A phase in which every operation succeeded. */
  public record Result(long operations, long millis) {
    public double operationsPerSecond() {
      return 1000.0 * operations / Math.max(1, millis);
    }
  }

  private static final List<String> FLAGS =
      List.of(
          CoreWorkload.DATA_INTEGRITY_PROPERTY,
          CoreWorkload.READ_ALL_FIELDS_PROPERTY,
          CoreWorkload.WRITE_ALL_FIELDS_PROPERTY);

  private YcsbRun() {}

  /**
   * Runs one phase to its end.
   *
   * @param given the properties of the workload and of the binding
   * @param output given the client's report line by line, without stack traces
   * @throws ShieldException if the properties, the key or the storage are at fault
   * @throws YcsbException if any other operation failed or was left out
   */
  public static Result run(Phase phase, Properties given, Consumer<String> output)
      throws YcsbException {
    Properties properties = new Properties();
    given.stringPropertyNames().forEach(name -> properties.put(name, given.getProperty(name)));
    properties.setProperty(Client.DB_PROPERTY, ShieldClient.class.getName());
    properties.setProperty(Client.DO_TRANSACTIONS_PROPERTY, String.valueOf(phase == Phase.RUN));
    check(properties);
    long expected = number(properties, countProperty(phase, properties), 1, "");
    long maxSeconds = number(properties, Client.MAX_EXECUTION_TIME, 0, "0");

    ClientOutput report = new ClientOutput();
    int exitCode =
        JobProcess.run(
            ClientMain.class,
            List.of(),
            properties,
            line -> {
              if (report.accept(line)) {
                output.accept(line);
              }
            });
    return report.judge(exitCode, expected, maxSeconds);
  }

  private static void check(Properties properties) {
    BindingSettings.of(properties).shield().ifPresent(YcsbRun::refuseSecretsOnDescriptors);
    if (!properties.containsKey(Client.WORKLOAD_PROPERTY)) {
      throw refusal("The workload names no class; add workload=" + CoreWorkload.class.getName());
    }
    for (String name : List.of(Client.EXPORTER_PROPERTY, Client.EXPORT_FILE_PROPERTY)) {
      if (properties.containsKey(name)) {
        throw refusal(name + " would hide the report that is checked; redirect the output instead");
      }
    }
    FLAGS.forEach(name -> BindingSettings.flag(name, properties.getProperty(name), false));
    number(properties, Client.THREAD_COUNT_PROPERTY, 1, "1");
  }

  /** The child has other descriptors, and would wait for ever on its standard input. */
  private static void refuseSecretsOnDescriptors(ShieldSettings settings) {
    for (Map.Entry<String, Path> file : KeySourcesConfig.secretFilesOf(settings).entrySet()) {
      if (isDescriptor(file.getValue())) {
        throw refusal(
            file.getKey()
                + " names a descriptor, which YCSB's process lacks; use a file or a variable");
      }
    }
  }

  private static boolean isDescriptor(Path file) {
    return List.of("/dev/stdin", "/dev/fd", "/proc/self").stream().anyMatch(file::startsWith);
  }

  private static String countProperty(Phase phase, Properties properties) {
    if (phase == Phase.RUN) {
      return Client.OPERATION_COUNT_PROPERTY;
    }
    return properties.containsKey(Client.INSERT_COUNT_PROPERTY)
        ? Client.INSERT_COUNT_PROPERTY
        : Client.RECORD_COUNT_PROPERTY;
  }

  private static int number(Properties properties, String name, int least, String unset) {
    String text = properties.getProperty(name, unset);
    long value = text.matches("\\d{1,10}") ? Long.parseLong(text) : -1;
    if (value < least || value > Integer.MAX_VALUE) {
      throw refusal(
          "%s must be a whole number from %s to %s, in digits only"
              .formatted(name, least, Integer.MAX_VALUE));
    }
    return (int) value;
  }

  private static ShieldException refusal(String message) {
    return new ShieldException(Reason.SETTINGS, message);
  }
}
