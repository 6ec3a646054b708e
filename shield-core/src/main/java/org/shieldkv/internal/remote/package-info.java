/** Key sources behind a network: spare keys, caching, and what a host may still use. Not API. */
@NullMarked
package org.shieldkv.internal.remote;

import org.jspecify.annotations.NullMarked;
