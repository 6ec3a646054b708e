package org.shieldkv.rocksdb.internal.offload;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes, under a good checksum, as a compaction job and as its result. */
public final class JobFuzzTarget {

  private static String id;

  private JobFuzzTarget() {}

  public static void fuzzerInitialize() throws IOException {
    id = Files.readString(Fuzzer.scratch("id"));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    byte[] envelope = withChecksum(Arrays.copyOf(input, Math.max(input.length, Integer.BYTES)));
    readOrRefused(
        () -> {
          byte[] job = Job.fromBytes(envelope).toBytes();
          assertThat(Job.fromBytes(job).toBytes()).isEqualTo(job);
        });
    readOrRefused(
        () ->
            assertThat(CompactionResult.open(id, envelope).tableBytes().keySet())
                .allMatch(name -> name.matches("\\d+\\.sst")));
  }

  public static byte[] withChecksum(byte[] envelope) {
    CRC32C crc = new CRC32C();
    crc.update(envelope, 0, envelope.length - 4);
    return ByteBuffer.wrap(envelope).putInt(envelope.length - 4, (int) crc.getValue()).array();
  }

  private static void readOrRefused(Runnable reading) {
    try {
      reading.run();
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isIn(Reason.DAMAGED, Reason.UNSUPPORTED, Reason.ARGUMENT);
      assertThat(refusal.getMessage().chars()).noneMatch(Character::isISOControl);
    }
  }
}
