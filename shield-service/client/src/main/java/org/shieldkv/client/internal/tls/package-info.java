/** Mutual TLS from PEM files, for the client and the server. */
@NullMarked
package org.shieldkv.client.internal.tls;

import org.jspecify.annotations.NullMarked;
