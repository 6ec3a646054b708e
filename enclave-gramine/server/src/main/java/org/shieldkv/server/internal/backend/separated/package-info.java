/**
 * The back end that keeps values apart from its index; {@code docs/untrusted-store.md} has the
 * argument.
 */
@NullMarked
package org.shieldkv.server.internal.backend.separated;

import org.jspecify.annotations.NullMarked;
