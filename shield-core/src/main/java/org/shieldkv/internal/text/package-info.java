/** Reads the small files that people edit, and quotes their text in messages. */
@NullMarked
package org.shieldkv.internal.text;

import org.jspecify.annotations.NullMarked;
