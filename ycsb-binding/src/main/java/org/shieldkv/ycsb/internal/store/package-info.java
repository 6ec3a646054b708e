/** YCSB's records in a RocksDB database, and the properties that open one. */
@NullMarked
package org.shieldkv.ycsb.internal.store;

import org.jspecify.annotations.NullMarked;
