package org.shieldkv.hbase.internal;

import java.io.IOException;

/**
 * A table stores no family names, so it cannot hold a cell that names another family than its
 * store. A bulk load or a coprocessor can bring one, and it then stays in an HFile.
 */
final class ForeignCellException extends IOException {
  private static final long serialVersionUID = 1;

  ForeignCellException() {
    super("A cell names another family than its store");
  }
}
