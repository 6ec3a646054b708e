/** Checks the answers of a verifiable store, with nothing but its public key. */
@NullMarked
package org.shieldkv.proofs;

import org.jspecify.annotations.NullMarked;
