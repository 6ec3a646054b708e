/** Small files that hold secrets or state. */
@NullMarked
package org.shieldkv.internal.files;

import org.jspecify.annotations.NullMarked;
