/** Administers a key service. A host only needs this jar on its class path. */
@NullMarked
package org.shieldkv.client;

import org.jspecify.annotations.NullMarked;
