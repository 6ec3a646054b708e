/** The keys role and its administration. Not API. */
@NullMarked
package org.shieldkv.server.internal.keys;

import org.jspecify.annotations.NullMarked;
