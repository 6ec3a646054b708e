/** The SHIELD server, and a certificate authority for it. */
@NullMarked
package org.shieldkv.server;

import org.jspecify.annotations.NullMarked;
