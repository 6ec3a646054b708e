/** Keys on local disk, under a passphrase. */
@NullMarked
package org.shieldkv.internal.cache;

import org.jspecify.annotations.NullMarked;
