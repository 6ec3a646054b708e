/** Thin wrappers of the JDK's primitives. */
@NullMarked
package org.shieldkv.internal.crypto;

import org.jspecify.annotations.NullMarked;
