/** What each role of the server implements, and what those with Ranger's policies share. */
@NullMarked
package org.shieldkv.server.internal.role;

import org.jspecify.annotations.NullMarked;
