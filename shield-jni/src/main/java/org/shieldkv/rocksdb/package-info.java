/**
 * Authenticated encryption for stock RocksJava. Start at {@link org.shieldkv.rocksdb.ShieldEnv}.
 */
@NullMarked
package org.shieldkv.rocksdb;

import org.jspecify.annotations.NullMarked;
