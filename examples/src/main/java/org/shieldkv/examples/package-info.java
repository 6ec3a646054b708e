/**
 * Short programs that check their own results. Each is one file, which {@code examples/run} starts.
 */
@NullMarked
package org.shieldkv.examples;

import org.jspecify.annotations.NullMarked;
