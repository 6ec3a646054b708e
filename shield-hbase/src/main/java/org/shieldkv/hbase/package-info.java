/**
 * The region store and the coprocessors. HBase loads these classes by name; {@code
 * docs/region-store.md} and {@code docs/hbase.md} have the settings.
 */
@NullMarked
package org.shieldkv.hbase;

import org.jspecify.annotations.NullMarked;
