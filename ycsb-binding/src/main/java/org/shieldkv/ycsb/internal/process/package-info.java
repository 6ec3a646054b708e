/** Child JVMs and scratch folders, which end with this process. */
@NullMarked
package org.shieldkv.ycsb.internal.process;

import org.jspecify.annotations.NullMarked;
