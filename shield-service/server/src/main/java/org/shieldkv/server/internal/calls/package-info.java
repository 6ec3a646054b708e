/** What every call passes: identity, rate and revocation. */
@NullMarked
package org.shieldkv.server.internal.calls;

import org.jspecify.annotations.NullMarked;
