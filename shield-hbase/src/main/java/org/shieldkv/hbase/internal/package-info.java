/** The parts of the region store. {@code docs/design/formats/hbase.md} describes its files. */
@NullMarked
package org.shieldkv.hbase.internal;

import org.jspecify.annotations.NullMarked;
