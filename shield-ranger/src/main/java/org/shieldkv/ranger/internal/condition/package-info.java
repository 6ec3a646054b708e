/** Conditions on a user's attributes, such as {@code ID=Alice or SL>=2}. */
@NullMarked
package org.shieldkv.ranger.internal.condition;

import org.jspecify.annotations.NullMarked;
