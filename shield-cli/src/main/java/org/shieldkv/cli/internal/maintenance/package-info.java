/** The commands that inspect, verify, accept, encrypt, rekey and decrypt files. */
@NullMarked
package org.shieldkv.cli.internal.maintenance;

import org.jspecify.annotations.NullMarked;
