/** The compaction role. */
@NullMarked
package org.shieldkv.server.internal.compaction;

import org.jspecify.annotations.NullMarked;
