/**
 * What all key sources share: the layout of key ids, key wrapping, and the rules for master keys.
 */
@NullMarked
package org.shieldkv.internal.keys;

import org.jspecify.annotations.NullMarked;
