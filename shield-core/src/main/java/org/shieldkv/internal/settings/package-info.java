/** The table of settings, their syntax, and the secrets that they point to. */
@NullMarked
package org.shieldkv.internal.settings;

import org.jspecify.annotations.NullMarked;
