package org.shieldkv.server.internal.store.valuelog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;

final class MemoryAnchor implements Anchor {
  final List<AuditEvent> events = new ArrayList<>();

  /** As if each first attempt had worked, and its answer were lost. */
  boolean retries;

  boolean damaged;
  private byte[] record = {};

  @Override
  public synchronized byte[] read(Slot slot) {
    if (damaged) {
      throw new ShieldException(Reason.DAMAGED, "The anchor is damaged");
    }
    return record;
  }

  @Override
  public synchronized void repair(Slot slot) {
    record = damaged ? new byte[0] : record;
    damaged = false;
  }

  @Override
  public synchronized boolean replace(Slot slot, byte[] expected, byte[] next) {
    boolean matches = Arrays.equals(record, expected);
    record = matches ? next : record;
    return matches && !retries;
  }

  @Override
  public void audit(Slot slot, AuditEvent event) {
    events.add(event);
  }
}
