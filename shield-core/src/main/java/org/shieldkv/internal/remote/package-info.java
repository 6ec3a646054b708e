/** Key sources behind a network: spare keys, caching, and what a host may still use. */
@NullMarked
package org.shieldkv.internal.remote;

import org.jspecify.annotations.NullMarked;
