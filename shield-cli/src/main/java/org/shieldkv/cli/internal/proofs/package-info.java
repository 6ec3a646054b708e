/** The commands that make and check digests and proofs. */
@NullMarked
package org.shieldkv.cli.internal.proofs;

import org.jspecify.annotations.NullMarked;
