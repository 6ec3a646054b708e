/**
 * A verifiable store. RocksDB keeps the values, with a time on each. Beside them lie sorted runs of
 * keys and hashes, each under a Merkle tree; {@code docs/design/formats/proofs.md} has the
 * argument.
 */
@NullMarked
package org.shieldkv.rocksdb.internal.proofs;

import org.jspecify.annotations.NullMarked;
