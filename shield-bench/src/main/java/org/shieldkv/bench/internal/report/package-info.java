/** A benchmark's results as text, JSON and a chart. */
@NullMarked
package org.shieldkv.bench.internal.report;

import org.jspecify.annotations.NullMarked;
