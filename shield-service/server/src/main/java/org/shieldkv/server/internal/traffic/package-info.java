/** Limits on the connections, memory and threads that clients can take up. */
@NullMarked
package org.shieldkv.server.internal.traffic;

import org.jspecify.annotations.NullMarked;
