/** Hadoop KMS and Ranger KMS as a key source. Hadoop is an optional dependency. Not API. */
@NullMarked
package org.shieldkv.internal.kms;

import org.jspecify.annotations.NullMarked;
