/**
 * Certificates, private keys, and the signatures by which administrators approve things. Not API.
 */
@NullMarked
package org.shieldkv.internal.pki;

import org.jspecify.annotations.NullMarked;
