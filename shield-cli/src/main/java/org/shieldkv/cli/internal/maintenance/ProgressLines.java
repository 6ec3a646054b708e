package org.shieldkv.cli.internal.maintenance;

import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.internal.maintenance.FileLoop;

/** A line on standard error every few seconds, so that short runs say nothing. */
public final class ProgressLines implements FileLoop.Observer {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();

  private final Console console;
  private final LongSupplier nanos;
  private long last;

  public ProgressLines(Console console, LongSupplier nanos) {
    this.console = console;
    this.nanos = nanos;
    this.last = nanos.getAsLong();
  }

  @Override
  public void update(String file, long doneBytes, long totalBytes) {
    long now = nanos.getAsLong();
    if (now - last >= INTERVAL_NANOS) {
      last = now;
      console.warn(
          String.format(
              Locale.ROOT,
              "%d%%, %,d of %,d MiB, at %s",
              doneBytes * 100 / Math.max(1, totalBytes),
              doneBytes >> 20,
              totalBytes >> 20,
              file.substring(file.lastIndexOf('/') + 1)));
    }
  }
}
