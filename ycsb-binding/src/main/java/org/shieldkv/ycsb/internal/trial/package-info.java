/** One measurement of one contender, in a JVM of its own. */
@NullMarked
package org.shieldkv.ycsb.internal.trial;

import org.jspecify.annotations.NullMarked;
