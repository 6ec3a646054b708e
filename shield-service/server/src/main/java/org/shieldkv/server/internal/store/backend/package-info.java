/** The interface to the guarded store's bytes. */
@NullMarked
package org.shieldkv.server.internal.store.backend;

import org.jspecify.annotations.NullMarked;
