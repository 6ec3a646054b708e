/** The hashes and encodings of {@code docs/design/formats/proofs.md}. */
@NullMarked
package org.shieldkv.internal.proofs;

import org.jspecify.annotations.NullMarked;
