package org.shieldkv.internal.proofs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.Printable;

/**
 * What a digest says. Times are nanoseconds since 1970.
 *
 * @param time it covers every write up to then, and none after
 * @param horizon the earliest time that can be asked about
 * @param previous the {@link #hash} of the one before, or zeros
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by its hash.
public record DigestStatement(
    String name, long sequence, long time, long horizon, byte[] runs, byte[] previous) {
  /** "SHDG". */
  private static final int MAGIC = 0x53484447;

  private static final int MAX_NAME_BYTES = 257;

  static DigestStatement read(Decoder in) {
    in.start(MAGIC, ProofFormat.VERSION);
    byte[] name = in.sized(MAX_NAME_BYTES);
    DigestStatement statement =
        new DigestStatement(
            new String(name, UTF_8), in.u64(), in.u64(), in.u64(), in.hash(), in.hash());
    in.require(Arrays.equals(name, statement.name.getBytes(UTF_8)), "has a name that is not text");
    return statement;
  }

  Encoder write() {
    return new Encoder()
        .u32(MAGIC)
        .u8(ProofFormat.VERSION)
        .sized(name.getBytes(UTF_8))
        .u64(sequence)
        .u64(time)
        .u64(horizon)
        .raw(runs)
        .raw(previous);
  }

  public byte[] hash() {
    return Sha256.digest(write().toBytes());
  }

  @Override
  public String toString() {
    return "Digest %s of %s, from %s to %s"
        .formatted(
            sequence,
            Printable.of(name),
            ProofFormat.instantOf(horizon),
            ProofFormat.instantOf(time));
  }

  /** The time that a query is about, which it must cover. */
  public long timeOf(Optional<Instant> asked) {
    long nanos = asked.map(ProofFormat::nanosOf).orElse(time);
    if (nanos < horizon || nanos > time) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "Digest %s covers %s to %s; ask about a time between them"
              .formatted(sequence, ProofFormat.instantOf(horizon), ProofFormat.instantOf(time)));
    }
    return nanos;
  }
}
