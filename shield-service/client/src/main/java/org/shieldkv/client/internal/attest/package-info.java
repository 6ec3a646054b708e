/** Binds a TLS key into an SGX quote, and checks that binding. */
@NullMarked
package org.shieldkv.client.internal.attest;

import org.jspecify.annotations.NullMarked;
