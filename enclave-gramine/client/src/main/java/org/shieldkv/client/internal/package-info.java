/** Calls to the server's replicas. Not API. */
@NullMarked
package org.shieldkv.client.internal;

import org.jspecify.annotations.NullMarked;
