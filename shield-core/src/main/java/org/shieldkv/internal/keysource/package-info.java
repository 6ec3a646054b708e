/** The one key source that the settings describe, and the instance key. */
@NullMarked
package org.shieldkv.internal.keysource;

import org.jspecify.annotations.NullMarked;
