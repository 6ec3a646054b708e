package org.shieldkv.internal.anchor;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/**
 * The few commands of TPM 2.0 that an anchor needs, on NV indexes with a password. One thread uses
 * a connection.
 */
final class Tpm implements Closeable {
  private static final short WITH_SESSIONS = (short) 0x8002;
  private static final int OWNER = 0x40000001;
  private static final int PASSWORD_SESSION = 0x40000009;
  private static final short SHA_256 = 0x0b;

  private static final int DEFINE = 0x12a;
  private static final int INCREMENT = 0x134;
  private static final int WRITE = 0x137;
  private static final int READ = 0x14e;

  /** Read and written with its own password, whose failures do not lock the TPM. */
  private static final int ATTRIBUTES = 1 << 2 | 1 << 18 | 1 << 25;

  private static final int COUNTER = 1 << 4;

  private static final int NEVER_WRITTEN = 0x14a;
  private static final int DEFINED_ALREADY = 0x14c;
  private static final int NO_SUCH_INDEX = 0x18b;
  private static final Set<Integer> BAD_PASSWORD = Set.of(0x98e, 0x9a2);

  /** Yielded, testing, too many writes for now, and retry. */
  private static final Set<Integer> LATER = Set.of(0x908, 0x90a, 0x920, 0x922);

  private static final int HEADER_BYTES = 10;
  private static final int MAX_MESSAGE_BYTES = 4096;

  private final TpmChannel channel;
  private final byte[] password;
  private final long deadline;

  Tpm(Path device, byte[] password, Duration patience) throws IOException {
    this.deadline = System.nanoTime() + patience.toNanos();
    this.channel = TpmChannel.open(device, deadline);
    this.password = password;
  }

  /** Does nothing if the index exists. It needs the owner's password to be empty. */
  void define(int index, int bytes, boolean counter) throws IOException {
    ByteBuffer parameters = ByteBuffer.allocate(64);
    parameters.putShort((short) password.length).put(password);
    parameters.putShort((short) 14).putInt(index).putShort(SHA_256);
    parameters
        .putInt(ATTRIBUTES | (counter ? COUNTER : 0))
        .putShort((short) 0)
        .putShort((short) bytes);
    if (codeOf(send(READ, List.of(index, index), password, range(0))) != NO_SUCH_INDEX) {
      return;
    }
    int code = codeOf(send(DEFINE, List.of(OWNER), new byte[0], parameters.flip()));
    if (BAD_PASSWORD.contains(code)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The TPM's owner has a password; define NV index 0x%08x yourself, as docs/reference/anchors.md shows"
              .formatted(index));
    }
    require(code == DEFINED_ALREADY ? 0 : code, index);
  }

  /** Empty if the index does not exist, or was never written. */
  Optional<ByteBuffer> read(int index, int bytes) throws IOException {
    ByteBuffer reply = send(READ, List.of(index, index), password, range(bytes));
    if (codeOf(reply) == NO_SUCH_INDEX || codeOf(reply) == NEVER_WRITTEN) {
      return Optional.empty();
    }
    require(codeOf(reply), index);
    int start = HEADER_BYTES + Integer.BYTES + Short.BYTES;
    if (reply.limit() < start + bytes) {
      throw new IOException("the TPM's reply is cut short");
    }
    return Optional.of(reply.slice(start, bytes));
  }

  void write(int index, byte[] data) throws IOException {
    ByteBuffer parameters = ByteBuffer.allocate(data.length + 4);
    parameters.putShort((short) data.length).put(data).putShort((short) 0);
    require(codeOf(send(WRITE, List.of(index, index), password, parameters.flip())), index);
  }

  void increment(int index) throws IOException {
    require(
        codeOf(send(INCREMENT, List.of(index, index), password, ByteBuffer.allocate(0))), index);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private ByteBuffer send(int command, List<Integer> handles, byte[] secret, ByteBuffer parameters)
      throws IOException {
    ByteBuffer request = ByteBuffer.allocate(MAX_MESSAGE_BYTES);
    request.putShort(WITH_SESSIONS).putInt(0).putInt(command);
    handles.forEach(request::putInt);
    request.putInt(9 + secret.length).putInt(PASSWORD_SESSION).putShort((short) 0).put((byte) 0);
    request.putShort((short) secret.length).put(secret).put(parameters);
    request.putInt(Short.BYTES, request.position()).flip();
    while (true) {
      ByteBuffer reply = ByteBuffer.allocate(MAX_MESSAGE_BYTES);
      channel.send(request.rewind());
      while (reply.position() < HEADER_BYTES || reply.position() < reply.getInt(Short.BYTES)) {
        channel.receive(reply);
      }
      if (!LATER.contains(codeOf(reply)) || System.nanoTime() - deadline > 0) {
        Arrays.fill(request.array(), (byte) 0);
        return reply.flip();
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  private static ByteBuffer range(int bytes) {
    return ByteBuffer.allocate(4).putShort(0, (short) bytes);
  }

  private static int codeOf(ByteBuffer reply) {
    return reply.getInt(Short.BYTES + Integer.BYTES);
  }

  private static void require(int code, int index) throws IOException {
    if (BAD_PASSWORD.contains(code)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The TPM refuses access to NV index 0x%08x; check shield.anchor.password.file"
              .formatted(index));
    }
    if (code != 0) {
      throw new IOException("the TPM answers 0x%x for NV index 0x%08x".formatted(code, index));
    }
  }
}
