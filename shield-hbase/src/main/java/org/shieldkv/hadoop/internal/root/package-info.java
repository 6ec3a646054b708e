/** Not API: the maintenance commands, for all files below a {@code shield://} folder. */
@NullMarked
package org.shieldkv.hadoop.internal.root;

import org.jspecify.annotations.NullMarked;
