/** Key sources, which issue a data key for each file and find it again by its id. */
@NullMarked
package org.shieldkv.keys;

import org.jspecify.annotations.NullMarked;
