/** Where the guarded store keeps its bytes. Not API. */
@NullMarked
package org.shieldkv.server.internal.backend;

import org.jspecify.annotations.NullMarked;
