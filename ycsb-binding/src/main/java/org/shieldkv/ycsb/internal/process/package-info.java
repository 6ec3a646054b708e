/** Child JVMs that end with their parent. */
@NullMarked
package org.shieldkv.ycsb.internal.process;

import org.jspecify.annotations.NullMarked;
