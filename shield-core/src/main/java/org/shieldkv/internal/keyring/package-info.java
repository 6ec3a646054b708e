/** The keyring's contents, its file, and how a running process follows that file. */
@NullMarked
package org.shieldkv.internal.keyring;

import org.jspecify.annotations.NullMarked;
