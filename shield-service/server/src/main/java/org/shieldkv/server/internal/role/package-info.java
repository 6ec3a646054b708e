/** What each role of the server implements. */
@NullMarked
package org.shieldkv.server.internal.role;

import org.jspecify.annotations.NullMarked;
