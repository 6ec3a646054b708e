package org.shieldkv.server.internal.store.valuelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.testing.Fuzzer;

/** Any bytes are refused as a store's anchor record, or are written back as they were. */
@Tag("extended")
class AnchorRecordFuzzTest {

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(AnchorRecordFuzzTest.class, scratch).seed(AnchorRecord.NONE.toBytes()).run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      assertThat(AnchorRecord.parse(input).toBytes())
          .isEqualTo(input.length == 0 ? AnchorRecord.NONE.toBytes() : input);
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isIn(Reason.CONFLICT, Reason.UNSUPPORTED);
    }
  }
}
