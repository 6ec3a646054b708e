/** Hadoop's configuration and login, for a KMS and for storage. Hadoop is optional. */
@NullMarked
package org.shieldkv.internal.hadoop;

import org.jspecify.annotations.NullMarked;
