package org.shieldkv.rocksdb.internal;

import org.jspecify.annotations.Nullable;

/** A put or, with a null value, a delete. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost too much.
public record Edit(byte[] key, byte @Nullable [] value) {}
