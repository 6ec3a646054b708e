/** Sends decisions to Ranger's audit destinations. */
@NullMarked
package org.shieldkv.ranger.internal.audit;

import org.jspecify.annotations.NullMarked;
