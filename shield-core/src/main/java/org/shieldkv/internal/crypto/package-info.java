/** Thin wrappers of the JDK's primitives. Not API. */
@NullMarked
package org.shieldkv.internal.crypto;

import org.jspecify.annotations.NullMarked;
