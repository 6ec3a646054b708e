/** The server's audit log. */
@NullMarked
package org.shieldkv.server.internal.audit;

import org.jspecify.annotations.NullMarked;
