/** The {@code shield} command. Its interface is the command line; nothing here is an API. */
@NullMarked
package org.shieldkv.cli;

import org.jspecify.annotations.NullMarked;
