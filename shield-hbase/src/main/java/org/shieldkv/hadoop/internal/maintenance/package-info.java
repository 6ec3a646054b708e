/** The maintenance commands, for all files below a {@code shield://} folder. */
@NullMarked
package org.shieldkv.hadoop.internal.maintenance;

import org.jspecify.annotations.NullMarked;
