package org.shieldkv.client;

import com.google.protobuf.ByteString;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.internal.text.Printable;

/** A record of a {@link GuardedStore}. Immutable; the arrays are copies. */
public final class GuardedRecord {
  private final ByteString key;
  private final Row row;

  GuardedRecord(ByteString key, Row row) {
    this.key = key;
    this.row = row;
  }

  public byte[] key() {
    return key.toByteArray();
  }

  public byte[] value() {
    return row.getValue().toByteArray();
  }

  /** The label as it is now, after any moves and merges. */
  public String label() {
    return row.getLabel();
  }

  /** Shows neither the key nor the value. */
  @Override
  public String toString() {
    return "GuardedRecord[%s bytes under %s]"
        .formatted(row.getValue().size(), Printable.of(label()));
  }
}
