/** Running under Gramine: the image, the quote and the sealed secrets. Not API. */
@NullMarked
package org.shieldkv.server.internal.enclave;

import org.jspecify.annotations.NullMarked;
