/** Where sealed state lies: a folder or ZooKeeper. Not API. */
@NullMarked
package org.shieldkv.server.internal.storage;

import org.jspecify.annotations.NullMarked;
