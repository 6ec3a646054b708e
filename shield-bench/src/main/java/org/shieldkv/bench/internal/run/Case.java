package org.shieldkv.bench.internal.run;

import org.shieldkv.bench.internal.trial.StorageKind;
import org.shieldkv.bench.internal.trial.Variant;
import org.shieldkv.bench.internal.trial.Workload;

/**
 * A workload with its parameters: one table in a report.
 *
 * @param point where in a sweep it is, such as {@code threads=4}; empty outside sweeps
 */
public record Case(Workload workload, Variant variant, String point) {
  public static Case standard(Workload workload) {
    return new Case(workload, Variant.standard(workload), "");
  }

  public Case on(StorageKind storage) {
    return new Case(workload, variant.withStorage(storage), point);
  }

  public boolean isLocal() {
    return variant.storage() == StorageKind.LOCAL;
  }

  @Override
  public String toString() {
    return (workload + (isLocal() ? "" : " on " + variant.storage()) + " " + point).strip();
  }
}
