/** The commands that run and administer the key service and its certificates. */
@NullMarked
package org.shieldkv.cli.internal.service;

import org.jspecify.annotations.NullMarked;
