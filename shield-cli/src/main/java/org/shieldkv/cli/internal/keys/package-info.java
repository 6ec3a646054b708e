/** The commands for a keyring, the key cache and the key agent. */
@NullMarked
package org.shieldkv.cli.internal.keys;

import org.jspecify.annotations.NullMarked;
