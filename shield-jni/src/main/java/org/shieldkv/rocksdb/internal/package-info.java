/** The bridge to the native library. Not for applications: it may change in any release. */
@NullMarked
package org.shieldkv.rocksdb.internal;

import org.jspecify.annotations.NullMarked;
