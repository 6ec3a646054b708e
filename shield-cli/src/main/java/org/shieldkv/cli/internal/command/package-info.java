/** What all commands share: the console, exit codes and common options. */
@NullMarked
package org.shieldkv.cli.internal.command;

import org.jspecify.annotations.NullMarked;
