/** What the folders of a RocksDB database hold, found out without opening the database. */
@NullMarked
package org.shieldkv.rocksdb.internal.folder;

import org.jspecify.annotations.NullMarked;
