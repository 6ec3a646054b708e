/** Ranger's policies in the server's roles. Not API. */
@NullMarked
package org.shieldkv.server.internal.access;

import org.jspecify.annotations.NullMarked;
