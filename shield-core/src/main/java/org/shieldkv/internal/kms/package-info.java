/** Hadoop KMS and Ranger KMS as a key source. Hadoop is an optional dependency. */
@NullMarked
package org.shieldkv.internal.kms;

import org.jspecify.annotations.NullMarked;
