/**
 * What {@code status}, {@code verify}, {@code encrypt}, {@code rekey} and {@code decrypt} share,
 * for RocksDB and HBase alike.
 */
@NullMarked
package org.shieldkv.internal.maintenance;

import org.jspecify.annotations.NullMarked;
