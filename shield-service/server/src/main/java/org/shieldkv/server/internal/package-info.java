/** The server itself, which listens for the roles that the settings name. */
@NullMarked
package org.shieldkv.server.internal;

import org.jspecify.annotations.NullMarked;
