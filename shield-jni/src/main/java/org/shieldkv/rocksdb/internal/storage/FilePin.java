package org.shieldkv.rocksdb.internal.storage;

import org.shieldkv.internal.format.Token;

/**
 * Which file a name stands for; see {@code docs/design/integrity.md}.
 *
 * @param allowsPlaintext during a migration; the token is then the one that the file will get
 * @param length how much content it has at least
 * @param isExact whether any more does not count
 */
public record FilePin(Token token, boolean allowsPlaintext, long length, boolean isExact) {}
