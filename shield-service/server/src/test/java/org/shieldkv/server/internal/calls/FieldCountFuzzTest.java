package org.shieldkv.server.internal.calls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.testing.Fuzzer;

/** No request that protobuf would parse passes the count with too many mutations. */
@Tag("extended")
class FieldCountFuzzTest {

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    WriteRequest.Builder request = WriteRequest.newBuilder();
    request.addMutationsBuilder().setDelete(ByteString.copyFromUtf8("key"));

    new Fuzzer(FieldCountFuzzTest.class, scratch)
        .seed(request.build().toByteArray())
        .option("-max_len=40")
        .run(50_000);
  }

  /** Only large requests are counted, so the input is repeated. */
  public static void fuzzerTestOneInput(byte[] input) {
    int times = input.length == 0 ? 0 : 3 * FieldCount.MAX_FIELDS / input.length;
    byte[] request = new String(input, ISO_8859_1).repeat(times).getBytes(ISO_8859_1);
    try {
      FieldCount.check(request, WriteRequest.getDescriptor());
      assertThat(WriteRequest.parseFrom(request).getMutationsCount())
          .isLessThanOrEqualTo(FieldCount.MAX_FIELDS);
    } catch (IOException malformed) {
      // The server answers that the request is malformed.
    } catch (ShieldException refusal) {
      assertThat(refusal).hasMessageContaining("100,000 fields");
    }
  }
}
