/** The commands that run the benchmark and YCSB. */
@NullMarked
package org.shieldkv.cli.internal.bench;

import org.jspecify.annotations.NullMarked;
