/** The hashes and encodings of {@code docs/proof-format.md}. */
@NullMarked
package org.shieldkv.internal.proofs;

import org.jspecify.annotations.NullMarked;
