/** Ordered maps from keys to their places in the value logs. */
@NullMarked
package org.shieldkv.server.internal.store.valuelog.index;

import org.jspecify.annotations.NullMarked;
