/** Policies, users and roles as JSON, and the signed file that holds them. */
@NullMarked
package org.shieldkv.ranger.internal.bundle;

import org.jspecify.annotations.NullMarked;
