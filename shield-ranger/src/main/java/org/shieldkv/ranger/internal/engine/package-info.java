/** Checks a bundle, and has Ranger's engine decide by it. */
@NullMarked
package org.shieldkv.ranger.internal.engine;

import org.jspecify.annotations.NullMarked;
