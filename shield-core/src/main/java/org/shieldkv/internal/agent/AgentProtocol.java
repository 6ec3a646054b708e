package org.shieldkv.internal.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/** One request and its reply, as {@code docs/design/formats/keys.md} lays them out. Thread-safe. */
record AgentProtocol(ConfiguredKeySource keys, String store) {
  private static final int VERSION = 1;
  private static final int GREET = 0;
  private static final int ISSUE = 1;
  private static final int RESOLVE = 2;
  private static final int RELEASE = 3;

  private static final byte DONE = 0;
  private static final byte REFUSED = 1;
  private static final byte OUTAGE = 2;

  private static final int MAX_MESSAGE_BYTES = 4096;

  /** A client that stalls must not keep a thread. */
  private static final int REQUEST_SECONDS = 10;

  void answer(SocketChannel connection) throws IOException {
    try {
      ByteBuffer head = read(connection, 5);
      if (head.get() != VERSION) {
        throw new ShieldException(
            Reason.UNSUPPORTED, "The agent is older than its client; upgrade it");
      }
      int operation = head.get();
      String asked = new String(read(connection, head.get() & 0xff).array(), UTF_8);
      byte[] id = read(connection, head.getChar()).array();
      if (!asked.equals(store)) {
        throw new ShieldException(
            Reason.KEY,
            "The agent serves store '%s', not '%s'; give both the same shield.store"
                .formatted(Printable.of(store), Printable.of(asked)));
      }
      perform(connection, operation, id);
    } catch (RuntimeException e) {
      boolean outage = e instanceof ShieldException known && known.reason() == Reason.UNAVAILABLE;
      byte[] message = String.valueOf(e.getMessage()).getBytes(UTF_8);
      message = Arrays.copyOf(message, Math.min(message.length, MAX_MESSAGE_BYTES));
      reply(connection, outage ? OUTAGE : REFUSED, message);
    }
  }

  private void perform(SocketChannel connection, int operation, byte[] id) throws IOException {
    switch (operation) {
      case GREET -> reply(connection, DONE, new byte[] {(byte) (keys.cachesOnDisk() ? 1 : 0)});
      case ISSUE -> give(connection, keys.issue(store));
      case RESOLVE -> give(connection, keys.resolve(store, KeyId.of(id)));
      case RELEASE -> {
        keys.release(store, KeyId.of(id));
        reply(connection, DONE, new byte[0]);
      }
      default -> throw new ShieldException(Reason.UNSUPPORTED, "The agent has no such operation");
    }
  }

  private static void give(SocketChannel connection, DataKey key) throws IOException {
    byte[] secret = new byte[DataKey.BYTES];
    // The JDK would copy a heap buffer into one of its own, and not wipe that.
    ByteBuffer direct = ByteBuffer.allocateDirect(secret.length);
    try (key) {
      key.exposeSecret(secret);
      reply(connection, DONE, key.id().toBytes());
      write(connection, direct.put(secret).flip());
    } finally {
      Arrays.fill(secret, (byte) 0);
      direct.clear().put(secret);
    }
  }

  private static void reply(SocketChannel connection, byte outcome, byte[] body)
      throws IOException {
    write(
        connection,
        buffer(3 + body.length).put(outcome).putChar((char) body.length).put(body).flip());
  }

  private static void write(SocketChannel connection, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      connection.write(bytes);
    }
  }

  private static ByteBuffer read(SocketChannel connection, int size) throws IOException {
    ByteBuffer bytes = buffer(size);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(REQUEST_SECONDS);
    connection.configureBlocking(false);
    try (Selector selector = Selector.open()) {
      connection.register(selector, SelectionKey.OP_READ);
      while (bytes.hasRemaining()) {
        long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (millis <= 0 || selector.select(key -> {}, millis) == 0 || connection.read(bytes) < 0) {
          throw new EOFException("its request was cut short");
        }
      }
    }
    connection.configureBlocking(true);
    return bytes.flip();
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
