/**
 * The clients of the key service and the guarded store. A host only needs this jar on its class
 * path.
 */
@NullMarked
package org.shieldkv.client;

import org.jspecify.annotations.NullMarked;
