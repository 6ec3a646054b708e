/** Keeps a server supplied with the newest policies, and audits its decisions. Not API. */
@NullMarked
package org.shieldkv.ranger.internal.feed;

import org.jspecify.annotations.NullMarked;
