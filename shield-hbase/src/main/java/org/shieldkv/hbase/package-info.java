/**
 * The region store and the coprocessors. HBase loads these classes by name; {@code
 * docs/guides/region-store.md} and {@code docs/guides/hbase.md} have the settings.
 */
@NullMarked
package org.shieldkv.hbase;

import org.jspecify.annotations.NullMarked;
