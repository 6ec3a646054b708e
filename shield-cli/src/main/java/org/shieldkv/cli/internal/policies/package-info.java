/** The commands for policies, users' attributes and Ranger Admin. */
@NullMarked
package org.shieldkv.cli.internal.policies;

import org.jspecify.annotations.NullMarked;
