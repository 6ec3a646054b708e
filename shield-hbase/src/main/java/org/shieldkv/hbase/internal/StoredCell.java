package org.shieldkv.hbase.internal;

import org.apache.hadoop.hbase.KeyValue;

/**
 * A cell as it was stored. A region server takes cells that the other constructors of {@link
 * KeyValue} refuse, such as one with a negative timestamp, and a table decodes a cell whenever it
 * reads the cell's neighbours.
 */
final class StoredCell extends KeyValue {
  private final int keyLength;

  StoredCell(byte[] serialized, int keyLength, long sequenceId) {
    this.bytes = serialized;
    this.length = serialized.length;
    this.keyLength = keyLength;
    setSequenceId(sequenceId);
  }

  @Override
  public int getKeyLength() {
    return keyLength;
  }
}
