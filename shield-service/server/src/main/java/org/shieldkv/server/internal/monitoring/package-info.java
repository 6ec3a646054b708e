/** The server's metrics and its health page. */
@NullMarked
package org.shieldkv.server.internal.monitoring;

import org.jspecify.annotations.NullMarked;
