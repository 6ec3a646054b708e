/** Hands keys to C++ programs of the same user, over a Unix socket. */
@NullMarked
package org.shieldkv.internal.agent;

import org.jspecify.annotations.NullMarked;
