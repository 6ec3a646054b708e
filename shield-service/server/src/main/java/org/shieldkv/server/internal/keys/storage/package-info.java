/** Where the key service's sealed state lies: a folder or ZooKeeper. */
@NullMarked
package org.shieldkv.server.internal.keys.storage;

import org.jspecify.annotations.NullMarked;
