/** Ordinary key-value stores, none of which is trusted. */
@NullMarked
package org.shieldkv.server.internal.backend.outside;

import org.jspecify.annotations.NullMarked;
