/** The store role: labelled records, and who may do what to them. */
@NullMarked
package org.shieldkv.server.internal.store;

import org.jspecify.annotations.NullMarked;
