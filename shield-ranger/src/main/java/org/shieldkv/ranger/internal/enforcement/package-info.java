/** Keeps a server supplied with the newest policies, and decides its requests by them. */
@NullMarked
package org.shieldkv.ranger.internal.enforcement;

import org.jspecify.annotations.NullMarked;
