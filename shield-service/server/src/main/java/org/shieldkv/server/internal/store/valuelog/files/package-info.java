/** Append-only files of sealed records, and the folders that hold them. */
@NullMarked
package org.shieldkv.server.internal.store.valuelog.files;

import org.jspecify.annotations.NullMarked;
