/** Calls to the server's replicas. */
@NullMarked
package org.shieldkv.client.internal;

import org.jspecify.annotations.NullMarked;
