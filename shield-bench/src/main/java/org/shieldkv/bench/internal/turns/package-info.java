/** Lets the contenders' processes take short turns on the machine. */
@NullMarked
package org.shieldkv.bench.internal.turns;

import org.jspecify.annotations.NullMarked;
