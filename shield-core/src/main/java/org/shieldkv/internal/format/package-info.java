/**
 * The file format of {@code docs/design/formats/files.md}.
 *
 * <p>Readers and writers serve one thread each. Failures of the storage are {@code IOException};
 * whatever is wrong with the bytes or the key is a {@code ShieldException} that names the file.
 */
@NullMarked
package org.shieldkv.internal.format;

import org.jspecify.annotations.NullMarked;
