/** Fixtures that the tests of several modules share. */
@NullMarked
package org.shieldkv.testing;

import org.jspecify.annotations.NullMarked;
