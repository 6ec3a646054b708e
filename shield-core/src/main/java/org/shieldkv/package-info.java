/** Settings and errors that every part of SHIELD shares. */
@NullMarked
package org.shieldkv;

import org.jspecify.annotations.NullMarked;
