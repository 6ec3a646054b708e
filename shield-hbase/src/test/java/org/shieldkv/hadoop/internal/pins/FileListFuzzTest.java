package org.shieldkv.hadoop.internal.pins;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.internal.format.Token;
import org.shieldkv.testing.Fuzzer;

/** Anyone who has one data key can write a list, since its token is checked after it is parsed. */
@Tag("extended")
class FileListFuzzTest {

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    FileList list = FileList.NONE.draft();
    list.setPresent("file", Pin.closed(Token.random(), 100));
    list.set(
        "moved", List.of(new FileList.Item(Pin.ofNothing(), FileList.State.LEAVING, 1, "a/b")));
    byte[] bytes = new byte[list.toBytes().remaining()];
    list.toBytes().get(bytes);

    new Fuzzer(FileListFuzzTest.class, scratch).seed(bytes).run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    FileList next;
    try {
      next = FileList.read(ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN)).draft();
    } catch (BufferUnderflowException | IndexOutOfBoundsException malformed) {
      // Storage reports these, and only these, as another file.
      return;
    }
    assertThat(FileList.read(next.toBytes()).toBytes()).isEqualTo(next.toBytes());
  }
}
