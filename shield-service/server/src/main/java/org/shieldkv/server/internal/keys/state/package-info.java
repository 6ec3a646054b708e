/** The key service's master keys, grants and revocations. */
@NullMarked
package org.shieldkv.server.internal.keys.state;

import org.jspecify.annotations.NullMarked;
