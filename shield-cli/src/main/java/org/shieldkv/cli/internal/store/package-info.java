/** The commands for the guarded store and its enclave. */
@NullMarked
package org.shieldkv.cli.internal.store;

import org.jspecify.annotations.NullMarked;
