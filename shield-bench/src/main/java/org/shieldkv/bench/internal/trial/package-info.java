/** One measurement of one contender, in a JVM of its own. */
@NullMarked
package org.shieldkv.bench.internal.trial;

import org.jspecify.annotations.NullMarked;
