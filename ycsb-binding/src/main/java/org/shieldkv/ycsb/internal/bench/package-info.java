/** The paired comparison: what to measure, in which order, and against which targets. */
@NullMarked
package org.shieldkv.ycsb.internal.bench;

import org.jspecify.annotations.NullMarked;
