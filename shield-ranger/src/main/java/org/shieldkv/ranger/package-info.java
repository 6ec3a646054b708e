/** Authoring the policies that a SHIELD server enforces: in Ranger Admin, or in a signed file. */
@NullMarked
package org.shieldkv.ranger;

import org.jspecify.annotations.NullMarked;
