/** Builds the image that Gramine runs, and starts the guarded store in it with an SGX quote. */
@NullMarked
package org.shieldkv.enclave.internal;

import org.jspecify.annotations.NullMarked;
