/**
 * The back end of {@code docs/design/value-logs.md}, with values in logs and an index beside them.
 */
@NullMarked
package org.shieldkv.server.internal.store.valuelog;

import org.jspecify.annotations.NullMarked;
