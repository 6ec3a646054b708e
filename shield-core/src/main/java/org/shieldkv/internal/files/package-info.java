/** Small files that hold secrets or state. Not API. */
@NullMarked
package org.shieldkv.internal.files;

import org.jspecify.annotations.NullMarked;
