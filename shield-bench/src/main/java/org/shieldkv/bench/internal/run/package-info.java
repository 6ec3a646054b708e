/** Plans a benchmark, runs its rounds, and compares the contenders within each. */
@NullMarked
package org.shieldkv.bench.internal.run;

import org.jspecify.annotations.NullMarked;
