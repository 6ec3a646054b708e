/** Encrypts small files of the server under its own key source. */
@NullMarked
package org.shieldkv.server.internal.sealing;

import org.jspecify.annotations.NullMarked;
