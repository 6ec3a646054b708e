/** The region store. HBase loads these classes by name; {@code docs/hbase.md} has the settings. */
@NullMarked
package org.shieldkv.hbase;

import org.jspecify.annotations.NullMarked;
