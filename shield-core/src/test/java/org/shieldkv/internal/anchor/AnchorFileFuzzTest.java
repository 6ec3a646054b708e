package org.shieldkv.internal.anchor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes, under a good checksum, as the first page of a folder anchor's file. */
@Tag("extended")
class AnchorFileFuzzTest {

  private static final Slot SLOT = new Slot("store", "name");
  private static final int CHECKED_BYTES = 4092;

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(AnchorFileFuzzTest.class, scratch).seed("\1\0\0\0\0\0\0\0\0\6\0record").run(100_000);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    ByteBuffer page = ByteBuffer.wrap(Arrays.copyOf(input, CHECKED_BYTES + Integer.BYTES));
    CRC32C checksum = new CRC32C();
    checksum.update(page.array(), 0, CHECKED_BYTES);
    page.order(ByteOrder.LITTLE_ENDIAN).putInt(CHECKED_BYTES, (int) checksum.getValue());
    FolderAnchor anchor = FolderAnchor.open(Fuzzer.scratch(""), Duration.ofSeconds(1));
    Files.write(Fuzzer.scratch(SLOT.digest()), page.array());
    try {
      assertThat(anchor.read(SLOT)).hasSizeLessThanOrEqualTo(Anchor.MAX_RECORD_BYTES);
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.UNSUPPORTED);
    }
  }
}
