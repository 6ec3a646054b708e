/** The {@code shield://} file system for Hadoop and HBase. */
@NullMarked
package org.shieldkv.hadoop;

import org.jspecify.annotations.NullMarked;
