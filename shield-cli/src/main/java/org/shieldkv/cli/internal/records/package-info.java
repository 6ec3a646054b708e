/** The commands that read and write a database's records. */
@NullMarked
package org.shieldkv.cli.internal.records;

import org.jspecify.annotations.NullMarked;
