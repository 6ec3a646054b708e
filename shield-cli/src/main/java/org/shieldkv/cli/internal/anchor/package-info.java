/** The commands that check a database against its anchor, or accept it. */
@NullMarked
package org.shieldkv.cli.internal.anchor;

import org.jspecify.annotations.NullMarked;
