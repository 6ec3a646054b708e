/** The maintenance commands on databases, backup folders, and trees of them. */
@NullMarked
package org.shieldkv.rocksdb.internal.maintenance;

import org.jspecify.annotations.NullMarked;
