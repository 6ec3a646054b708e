/** A comparison as text, JSON and a chart. */
@NullMarked
package org.shieldkv.ycsb.internal.report;

import org.jspecify.annotations.NullMarked;
