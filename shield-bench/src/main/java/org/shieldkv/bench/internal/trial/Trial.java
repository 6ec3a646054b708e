package org.shieldkv.bench.internal.trial;

import com.google.gson.Gson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ycsb.internal.process.JobProcess;
import org.shieldkv.ycsb.internal.store.FailureLine;

/**
 * One job for a fresh JVM, whose CPU time, memory and device bytes are then one contender's alone.
 *
 * @param folder holds the database in {@link #DATABASE}, and whatever else the workload makes
 * @param keys the settings that name SHIELD's key source, and any remote storage
 * @param baseline the library that {@link Contender#ENCRYPTED_ENV} needs
 */
public record Trial(
    Workload workload,
    Variant variant,
    Sizes sizes,
    Contender contender,
    long seed,
    String folder,
    Map<String, String> keys,
    @Nullable String baseline) {
  public static final String DATABASE = "db";

  /**
   * With the heap resident from the start, differences in memory are native ones. The JVM's own
   * statistics file would count as bytes for the device.
   */
  public static final List<String> JVM_OPTIONS =
      List.of(
          "-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-XX:-UsePerfData");

  static final String LOAD = "shield.bench.load";
  static final String RESULT = "result ";

  /** Builds the workload's data set. */
  public void load() {
    List<String> options = jvmOptions();
    options.add("-D" + LOAD + "=true");
    runChild(options, line -> false);
  }

  /** If this file exists, the timed part runs in turns with other trials. */
  public Path clockFile() {
    return Path.of(folder, "clock");
  }

  /**
   * Runs the workload on the data set, which the caller has put in the folder.
   *
   * @param listener is offered each line of output as it comes, and says whether it took it
   */
  public Measurement measure(Predicate<String> listener) {
    return runChild(jvmOptions(), listener).stream()
        .filter(line -> line.startsWith(RESULT))
        .map(line -> new Gson().fromJson(line.substring(RESULT.length()), Measurement.class))
        .findFirst()
        .orElseThrow();
  }

  /** Ranger's engine needs a larger heap. The young generation stays as for the others. */
  private List<String> jvmOptions() {
    List<String> options = new ArrayList<>(JVM_OPTIONS);
    if (contender.isGuarded()) {
      options.addAll(List.of("-Xmx2g", "-Xmn64m"));
    }
    return options;
  }

  Path database() {
    return Path.of(folder, DATABASE);
  }

  private List<String> runChild(List<String> jvmOptions, Predicate<String> listener) {
    List<String> output = new ArrayList<>();
    int exitCode =
        JobProcess.run(
            TrialMain.class,
            jvmOptions,
            this,
            line -> {
              if (!listener.test(line)) {
                output.add(line);
              }
            });
    if (exitCode == 0) {
      return output;
    }
    String what = workload + " failed for " + contender + ": ";
    Optional<ShieldException> cause =
        output.stream().flatMap(line -> FailureLine.fromLine(line).stream()).findFirst();
    if (cause.isPresent()) {
      throw new ShieldException(cause.get().reason(), what + cause.get().getMessage());
    }
    String said = String.join(" ", output);
    throw new ShieldException(Reason.IO, what + "its JVM ended with " + exitCode + ": " + said);
  }
}
