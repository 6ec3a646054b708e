/** Key ids, the instance key, and the source that settings describe. Not API. */
@NullMarked
package org.shieldkv.internal.keys;

import org.jspecify.annotations.NullMarked;
