/** Keys on local disk, under a passphrase. Not API. */
@NullMarked
package org.shieldkv.internal.cache;

import org.jspecify.annotations.NullMarked;
