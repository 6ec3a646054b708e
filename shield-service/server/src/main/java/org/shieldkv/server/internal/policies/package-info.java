/** What the roles that enforce Ranger's policies share. */
@NullMarked
package org.shieldkv.server.internal.policies;

import org.jspecify.annotations.NullMarked;
