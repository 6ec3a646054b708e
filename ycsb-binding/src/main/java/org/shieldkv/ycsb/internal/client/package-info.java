/** Runs the stock YCSB client in a child process, and judges the outcome. */
@NullMarked
package org.shieldkv.ycsb.internal.client;

import org.jspecify.annotations.NullMarked;
