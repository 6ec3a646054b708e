/** Puts whole local files under new keys, without knowing what they hold. */
@NullMarked
package org.shieldkv.internal.rewrite;

import org.jspecify.annotations.NullMarked;
