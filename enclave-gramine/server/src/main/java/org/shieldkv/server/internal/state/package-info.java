/** Master keys, grants and revocations: sealed, changed and followed. Not API. */
@NullMarked
package org.shieldkv.server.internal.state;

import org.jspecify.annotations.NullMarked;
