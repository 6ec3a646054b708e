/** The demo, which compares an encrypted database with a plain one. */
@NullMarked
package org.shieldkv.cli.internal.demo;

import org.jspecify.annotations.NullMarked;
