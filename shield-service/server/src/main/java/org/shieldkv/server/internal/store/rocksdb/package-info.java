/** The two back ends on encrypted RocksDB, with and without proofs. */
@NullMarked
package org.shieldkv.server.internal.store.rocksdb;

import org.jspecify.annotations.NullMarked;
