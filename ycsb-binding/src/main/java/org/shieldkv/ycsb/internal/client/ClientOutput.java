package org.shieldkv.ycsb.internal.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.store.FailureLine;

/** Judges a run by what the stock client printed, since it exits with 0 after most failures. */
final class ClientOutput {
  private static final Pattern MEASUREMENT = Pattern.compile("\\[([^\\]]+)], ([^,]+), (\\S+)");
  private static final Pattern EXCEPTION =
      Pattern.compile(
          "(?:Exception in thread \".*?\" )?((?:\\w+\\.)+\\w+(?:Exception|Error)\\b.*)");
  private static final Pattern STACK_FRAME = Pattern.compile("\t(at |\\.\\.\\. ).*|Caused by: .*");
  private static final Pattern CHATTER =
      Pattern.compile("|(Command line:|DBWrapper: |Loading workload|Starting test).*");
  private static final Pattern OPERATION =
      Pattern.compile("(Hdr)?(READ|UPDATE|INSERT|SCAN|DELETE)");

  private final List<String> badReturns = new ArrayList<>();
  private @Nullable ShieldException refusal;
  private @Nullable String exception;
  private String lastLine = "it printed nothing";
  private long calls;
  private long readModifyWrites;
  private long runMillis = -1;

  /** Takes the next line, and returns whether it is worth showing. */
  boolean accept(String line) {
    Optional<ShieldException> failure = FailureLine.fromLine(line);
    Matcher thrown = EXCEPTION.matcher(line);
    Matcher measurement = MEASUREMENT.matcher(line);
    if (failure.isPresent()) {
      refusal = refusal == null ? failure.get() : refusal;
    } else if (thrown.matches()) {
      exception = exception == null ? thrown.group(1) : exception;
    } else if (measurement.matches()) {
      count(measurement.group(1), measurement.group(2), measurement.group(3));
      return true;
    } else if (!STACK_FRAME.matcher(line).matches() && !CHATTER.matcher(line).matches()) {
      lastLine = line;
      return true;
    }
    return false;
  }

  /**
   * Returns if the run did all that was asked.
   *
   * @param maxSeconds the time after which it was allowed to stop early, or 0
   * @throws ShieldException if the binding named a cause
   */
  YcsbRun.Result judge(int exitCode, long expected, long maxSeconds) throws YcsbException {
    if (refusal != null) {
      throw refusal;
    }
    if (exception != null) {
      throw new YcsbException(
          "YCSB failed with " + exception + "; check the workload's properties");
    }
    if (exitCode != 0 || runMillis < 0) {
      throw new YcsbException("YCSB ended early, with exit code " + exitCode + ": " + lastLine);
    }
    if (!badReturns.isEmpty()) {
      throw new YcsbException(
          "Operations failed: "
              + String.join(", ", badReturns.stream().sorted().toList())
              + "; a run needs the recordcount and dataintegrity that the load had");
    }
    // The client reports a read-modify-write as a read and an update.
    long operations = calls - readModifyWrites;
    boolean timeWasUp = maxSeconds > 0 && runMillis >= 1000 * maxSeconds && operations > 0;
    if (operations != expected && !timeWasUp) {
      throw new YcsbException("YCSB did " + operations + " of " + expected + " operations");
    }
    return new YcsbRun.Result(operations, runMillis);
  }

  private void count(String name, String metric, String value) {
    if (metric.equals("Return=OK")) {
      calls += OPERATION.matcher(name).matches() ? Long.parseLong(value) : 0;
    } else if (metric.startsWith("Return=")) {
      badReturns.add("%s %s returned %s".formatted(value, name, metric.replace("Return=", "")));
    } else if (name.equals("OVERALL") && metric.equals("RunTime(ms)")) {
      runMillis = Long.parseLong(value);
    } else if (name.endsWith("READ-MODIFY-WRITE") && metric.endsWith("Operations")) {
      // Some measurement types report the same count under several names.
      readModifyWrites = Long.parseLong(value);
    }
  }
}
