/** The guarded store: labelled records, and who may do what to them. Not API. */
@NullMarked
package org.shieldkv.server.internal.store;

import org.jspecify.annotations.NullMarked;
