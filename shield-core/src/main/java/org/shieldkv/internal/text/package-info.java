/** Reads the small files that people edit, and quotes their text in messages. Not API. */
@NullMarked
package org.shieldkv.internal.text;

import org.jspecify.annotations.NullMarked;
