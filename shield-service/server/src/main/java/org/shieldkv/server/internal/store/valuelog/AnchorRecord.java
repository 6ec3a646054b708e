package org.shieldkv.server.internal.store.valuelog;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.index.Index;

/**
 * The anchor's record, on which all trust in the store rests.
 *
 * @param writer random, so that no two writers ever store the same record
 * @param checkpoint the id of the one that counts, or 0 until the store has one
 * @param synced how far the logs after that checkpoint must reach
 * @param reserved see {@link Index.Reservations}
 */
record AnchorRecord(
    long writer, int epoch, long checkpoint, ByteString digest, LogPosition synced, long reserved) {
  static final AnchorRecord NONE =
      new AnchorRecord(0, 0, 0, ByteString.copyFrom(new byte[Sha256.BYTES]), LogPosition.NONE, 0);

  private static final int MAGIC = 0x53485354; // SHST
  private static final byte FORMAT = 1;
  private static final int BYTES = 77;

  static AnchorRecord parse(byte[] record) {
    if (record.length == 0) {
      return NONE;
    }
    ByteBuffer in = ByteBuffer.wrap(record);
    if (record.length <= Integer.BYTES || in.getInt() != MAGIC) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The anchor's record is that of a RocksDB database; remove shield.server.index, or choose another shield.anchor.name");
    }
    if (in.get() != FORMAT || record.length != BYTES) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "A newer SHIELD wrote this store's anchor record; upgrade SHIELD");
    }
    return new AnchorRecord(
        in.getLong(),
        in.getInt(),
        in.getLong(),
        ByteString.copyFrom(in, Sha256.BYTES),
        LogPosition.readFrom(in),
        in.getLong());
  }

  byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(BYTES).putInt(MAGIC).put(FORMAT);
    out.putLong(writer).putInt(epoch).putLong(checkpoint).put(digest.toByteArray());
    return synced.writeTo(out).putLong(reserved).array();
  }

  /** Under a new writer, whose epoch comes after {@code lastEpoch} too. */
  AnchorRecord takenOver(int lastEpoch) {
    return new AnchorRecord(
        ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong(),
        Math.incrementExact(Math.max(epoch, lastEpoch)),
        checkpoint,
        digest,
        synced,
        reserved);
  }

  AnchorRecord withCheckpoint(long id, ByteString itsDigest, LogPosition end) {
    return new AnchorRecord(writer, epoch, id, itsDigest, end, reserved);
  }

  AnchorRecord withSynced(LogPosition end) {
    return new AnchorRecord(writer, epoch, checkpoint, digest, end, reserved);
  }

  AnchorRecord withReserved(long end) {
    return new AnchorRecord(writer, epoch, checkpoint, digest, synced, end);
  }
}
