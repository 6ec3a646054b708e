/**
 * Reads and replaces stored files, on the local disk or on storage that Java provides to the C++.
 */
@NullMarked
package org.shieldkv.rocksdb.internal.storage;

import org.jspecify.annotations.NullMarked;
