/** Ordinary key-value stores that hold an index's pages, and are not trusted. */
@NullMarked
package org.shieldkv.server.internal.store.valuelog.untrusted;

import org.jspecify.annotations.NullMarked;
