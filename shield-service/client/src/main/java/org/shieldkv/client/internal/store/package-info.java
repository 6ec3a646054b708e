/** Both ends' view of the guarded store's calls, and the client's connection. */
@NullMarked
package org.shieldkv.client.internal.store;

import org.jspecify.annotations.NullMarked;
