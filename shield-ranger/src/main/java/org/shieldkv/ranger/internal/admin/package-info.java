/** Talks to Ranger Admin. Not API. */
@NullMarked
package org.shieldkv.ranger.internal.admin;

import org.jspecify.annotations.NullMarked;
