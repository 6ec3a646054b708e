/** Signs certificates and revocation lists. Not API. */
@NullMarked
package org.shieldkv.server.internal.pki;

import org.jspecify.annotations.NullMarked;
