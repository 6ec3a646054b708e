/** Ordered maps from keys to their places in the value logs. */
@NullMarked
package org.shieldkv.server.internal.backend.index;

import org.jspecify.annotations.NullMarked;
