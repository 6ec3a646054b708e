/** The audit log, metrics and health. Not API. */
@NullMarked
package org.shieldkv.server.internal.watch;

import org.jspecify.annotations.NullMarked;
