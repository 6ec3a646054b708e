/**
 * How the files of an HBase root are bound to their places. {@code docs/design/formats/hbase.md}
 * has the design. Paths here are those of the storage, and a refusal is a {@link
 * org.shieldkv.ShieldException}.
 */
@NullMarked
package org.shieldkv.hadoop.internal.pins;

import org.jspecify.annotations.NullMarked;
