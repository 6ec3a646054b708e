/** What every Hadoop program loads, on whichever Java it runs. */
@NullMarked
package org.shieldkv.hadoop.internal.entry;

import org.jspecify.annotations.NullMarked;
