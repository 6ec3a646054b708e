/** The YCSB binding. */
@NullMarked
package org.shieldkv.ycsb;

import org.jspecify.annotations.NullMarked;
