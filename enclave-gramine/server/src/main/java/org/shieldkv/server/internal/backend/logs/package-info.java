/** Append-only files of sealed records, and the folders that hold them. */
@NullMarked
package org.shieldkv.server.internal.backend.logs;

import org.jspecify.annotations.NullMarked;
