package org.shieldkv.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.keys.DataKey;
import org.shieldkv.testing.Fuzzer;

/** Whatever a client sends, the agent gives a whole reply, or notices that the request was cut. */
@Tag("extended")
public class AgentFuzzTest {

  private static AgentProtocol protocol;
  private static ServerSocketChannel listener;

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(AgentFuzzTest.class, scratch)
        .seed("\1\1\2\0\0db")
        .seed("\1\2\2\3\0dbkey")
        .option("-max_len=1000")
        .run(200_000);
  }

  public static void fuzzerInitialize() throws IOException {
    protocol =
        new AgentProtocol(
            ConfiguredKeySource.open(ShieldSettings.builder().key(new byte[32]).build()), "db");
    listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(Fuzzer.scratch("socket")));
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    try (SocketChannel client = SocketChannel.open(listener.getLocalAddress());
        SocketChannel connection = listener.accept()) {
      client.write(ByteBuffer.wrap(input));
      client.shutdownOutput();
      protocol.answer(connection);
      connection.shutdownOutput();

      ByteBuffer reply = ByteBuffer.wrap(Channels.newInputStream(client).readAllBytes());
      boolean hasKey =
          reply.order(ByteOrder.LITTLE_ENDIAN).get() == 0 && (input[1] == 1 || input[1] == 2);
      int length = reply.getChar();
      assertThat(reply.remaining()).isEqualTo(length + (hasKey ? DataKey.BYTES : 0));
    } catch (EOFException cut) {
      assertThat(cut).hasMessageContaining("cut short");
    }
  }
}
