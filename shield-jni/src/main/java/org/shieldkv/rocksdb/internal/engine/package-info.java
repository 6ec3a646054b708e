/** The native engine, put together from the settings and the Java objects that it calls. */
@NullMarked
package org.shieldkv.rocksdb.internal.engine;

import org.jspecify.annotations.NullMarked;
