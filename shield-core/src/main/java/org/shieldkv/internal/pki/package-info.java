/** Certificates, private keys, and the signatures by which administrators approve things. */
@NullMarked
package org.shieldkv.internal.pki;

import org.jspecify.annotations.NullMarked;
