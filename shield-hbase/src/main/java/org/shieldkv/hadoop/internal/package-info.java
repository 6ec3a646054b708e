/** The parts of {@code shield://}. */
@NullMarked
package org.shieldkv.hadoop.internal;

import org.jspecify.annotations.NullMarked;
