package org.shieldkv.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.shieldkv.Refusals.assertRefused;

import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.keys.KeyId;

@Timeout(60)
class KeyAgentTest {
  @TempDir Path temp;
  private final ConfiguredKeySource keys =
      ConfiguredKeySource.open(ShieldSettings.builder().key(new byte[32]).build());
  private Path socket;
  private KeyAgent agent;

  @BeforeEach
  void start() throws IOException {
    socket = temp.resolve("run/agent");
    agent = KeyAgent.listen(socket);
    new Thread(() -> assertThatCode(() -> agent.serve(keys, "s")).doesNotThrowAnyException())
        .start();
  }

  @AfterEach
  void stop() throws IOException {
    agent.close();
    assertThat(socket).doesNotExist();
  }

  private byte[] ask(int version, int operation, char store, byte[] id) throws IOException {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      ByteBuffer request = ByteBuffer.allocate(6 + id.length).order(ByteOrder.LITTLE_ENDIAN);
      request.put((byte) version).put((byte) operation).put((byte) 1).putChar((char) id.length);
      channel.write(request.put((byte) store).put(id).flip());
      InputStream in = Channels.newInputStream(channel);
      byte[] head = in.readNBytes(3);
      int length = (head[1] & 0xff) + (head[2] << 8) + (head[0] == 0 && operation > 0 ? 32 : 0);
      return ByteBuffer.allocate(1 + length).put(head[0]).put(in.readNBytes(length)).array();
    }
  }

  @Test
  void anIssuedKeyResolvesThroughTheAgentAndInItsSource() throws IOException {
    byte[] issued = ask(1, 1, 's', new byte[0]);
    byte[] id = Arrays.copyOfRange(issued, 1, issued.length - 32);
    byte[] secret = new byte[32];
    keys.resolve("s", KeyId.of(id)).exposeSecret(secret);

    assertThat(issued).startsWith(0).endsWith(secret);
    assertThat(ask(1, 2, 's', id)).isEqualTo(issued);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
        .isEqualTo("rw-------");
  }

  @Test
  void badRequestsAreRefusedAndDoNotUseUpTheThreads() throws IOException {
    for (int i = 0; i < 100; i++) {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
    }

    assertThat(ask(1, 1, 't', new byte[0])).startsWith(1).asString().contains("serves store 's'");
    assertThat(ask(2, 1, 's', new byte[0])).startsWith(1).asString().contains("upgrade");
    assertThat(ask(1, 9, 's', new byte[0])).startsWith(1).asString().contains("no such operation");
    for (int length : new int[] {0, 77, 513}) {
      assertThat(ask(1, 2, 's', new byte[length])).startsWith(1);
    }
    assertThat(ask(1, 0, 's', new byte[0])).containsExactly(0, 0);
  }

  @Test
  void onlyAnAbandonedSocketIsReplaced() throws IOException {
    Path file = Files.writeString(temp.resolve("keyring"), "precious");

    assertRefused(Reason.CONFLICT, () -> KeyAgent.listen(file));
    assertRefused(Reason.ARGUMENT, () -> KeyAgent.listen(temp.resolve("x".repeat(107))));
    assertThat(file).hasContent("precious");
    try (ServerSocketChannel other = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      other.bind(UnixDomainSocketAddress.of(temp.resolve("other")));
      assertRefused(Reason.CONFLICT, () -> KeyAgent.listen(temp.resolve("other")));
    }
    KeyAgent.listen(temp.resolve("other")).close();
  }
}
