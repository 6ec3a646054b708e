package org.shieldkv.server.internal.store.valuelog;

import com.google.protobuf.ByteString;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.server.internal.sealing.SealedBytes;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.files.ValueFileKind;

/** Checkpoints as SHIELD files, under the server's key source. */
record CheckpointFiles(LogFolder folder, KeySource keys, String store) {
  /** Enough for the logs of 40 TiB, and the pages that the largest merge replaces. */
  private static final int MAX_BYTES = 64 << 20;

  /** Returns the digest of the file, which is durable. */
  ByteString write(long id, Checkpoint checkpoint) throws IOException {
    ByteString sealed = sealingOf(id).seal(checkpoint.toBytes());
    if (sealed.size() > MAX_BYTES) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "A checkpoint has at most 64 MiB; the store is too large");
    }
    try (RemoteStorage.Writer out = folder.create(ValueFileKind.CHECKPOINT.nameOf(id))) {
      out.append(ByteBuffer.wrap(sealed.toByteArray()));
      out.sync();
    }
    return digestOf(sealed);
  }

  /** Empty if it is missing, and cut short if it is too long to be one. */
  ByteString read(long id) throws IOException {
    try (RemoteStorage.Reader in = folder.open(ValueFileKind.CHECKPOINT.nameOf(id))) {
      ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(in.length(), MAX_BYTES));
      in.read(0, bytes);
      return ByteString.copyFrom(bytes.flip());
    } catch (FileNotFoundException e) {
      return ByteString.EMPTY;
    }
  }

  Checkpoint open(long id, ByteString sealed) {
    return Checkpoint.parse(sealingOf(id).open(sealed).content());
  }

  static ByteString digestOf(ByteString sealed) {
    return ByteString.copyFrom(Sha256.digest(sealed.toByteArray()));
  }

  private SealedBytes sealingOf(long id) {
    return new SealedBytes(keys, store, ValueFileKind.CHECKPOINT.nameOf(id));
  }
}
