/** Talks to Ranger Admin. */
@NullMarked
package org.shieldkv.ranger.internal.admin;

import org.jspecify.annotations.NullMarked;
