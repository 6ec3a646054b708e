/** The keys role: the key service, its anchor and its administration. */
@NullMarked
package org.shieldkv.server.internal.keys;

import org.jspecify.annotations.NullMarked;
