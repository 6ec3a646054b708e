/** Signs certificates and revocation lists. */
@NullMarked
package org.shieldkv.server.internal.pki;

import org.jspecify.annotations.NullMarked;
