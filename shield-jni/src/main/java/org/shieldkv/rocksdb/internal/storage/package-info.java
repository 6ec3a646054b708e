/** The interface through which the C++ reaches storage that Java provides. */
@NullMarked
package org.shieldkv.rocksdb.internal.storage;

import org.jspecify.annotations.NullMarked;
