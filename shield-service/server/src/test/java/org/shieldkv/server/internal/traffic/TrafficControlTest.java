package org.shieldkv.server.internal.traffic;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which connections are closed when memory is spent. Their sockets are never connected. */
@SuppressWarnings("FutureReturnValueIgnored") // syncUninterruptibly throws their failures.
class TrafficControlTest {
  /** One fills a client's share, and two the whole. */
  private static final long MESSAGE_BYTES = (32 << 20) + 1;

  private enum Direction {
    REQUESTS,
    REPLIES
  }

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final AtomicLong socketNanos = new AtomicLong();
  private final List<String> closed = new CopyOnWriteArrayList<>();
  private final TrafficControl traffic =
      new TrafficControl(new Capacity(256 << 20, 32), job -> {}, closed::add);

  @AfterEach
  void stop() {
    loop.shutdownGracefully(0, 0, SECONDS).syncUninterruptibly();
  }

  @ParameterizedTest
  @EnumSource
  void aClientThatWaitsForItsOwnShareLosesOnlyAStalledConnection(Direction direction) {
    ClientConnection slow = slowConnection("a", direction);
    ClientConnection waiting = ask("a", direction);
    traffic.sweep();
    assertThat(closed).isEmpty();
    assertThat(isWaiting(waiting)).isTrue();
    assertThat(isWaiting(ask("b", Direction.REPLIES))).isFalse();

    socketNanos.addAndGet(SECONDS.toNanos(1));
    traffic.sweep();
    assertThat(closed).containsExactly("a");
    assertThat(slow.closed).isTrue();
    await(() -> !isWaiting(waiting));
  }

  @ParameterizedTest
  @EnumSource
  void aSlowConnectionThatKeepsAnotherClientWaitingIsClosed(Direction direction) {
    slowConnection("a", direction);
    if (direction == Direction.REPLIES) {
      traffic.holdReply(open("c"), new ClientConnection.Job(0, () -> {}), MESSAGE_BYTES);
    }

    ClientConnection waiting = ask("b", direction);

    await(() -> !isWaiting(waiting));
    assertThat(closed).containsExactly("a");
  }

  @Test
  void theMemoryOfAConnectionIsGivenToNobodyUntilItsThreadHasClosedIt() {
    slowConnection("a", Direction.REQUESTS);
    ClientConnection waiting = open("b");
    CompletableFuture<Void> busy = new CompletableFuture<>();
    loop.execute(busy::join);

    traffic.askFor(waiting, new ClientConnection.Upload(MESSAGE_BYTES, () -> {}));
    boolean waited = isWaiting(waiting);
    busy.complete(null);

    assertThat(closed).containsExactly("a");
    assertThat(waited).isTrue();
    await(() -> !isWaiting(waiting));
  }

  @Test
  void aSmallRequestGetsPastLargeOnesOfClientsThatHaveRunAsLong() {
    ask("a", Direction.REQUESTS);
    ClientConnection large = ask("b", Direction.REQUESTS);
    ClientConnection small = open("c");

    traffic.askFor(small, new ClientConnection.Upload(256 << 10, () -> {}));

    assertThat(isWaiting(large)).isTrue();
    assertThat(isWaiting(small)).isFalse();
  }

  /** It is ten seconds into a transfer, and has just moved a byte. */
  private ClientConnection slowConnection(String client, Direction direction) {
    ClientConnection connection = ask(client, direction);
    ClientConnection.Job transfer = new ClientConnection.Job(0, () -> {});
    if (direction == Direction.REPLIES) {
      traffic.holdReply(connection, transfer, MESSAGE_BYTES);
    } else {
      traffic.await(connection, transfer, true);
    }
    connection.transfers.put(transfer, socketNanos.get() - SECONDS.toNanos(10));
    return connection;
  }

  private ClientConnection ask(String client, Direction direction) {
    ClientConnection connection = open(client);
    if (direction == Direction.REQUESTS) {
      traffic.askFor(connection, new ClientConnection.Upload(MESSAGE_BYTES, () -> {}));
    } else {
      traffic.submit(connection, new ClientConnection.Job(0, () -> {}));
    }
    return connection;
  }

  private ClientConnection open(String client) {
    NioSocketChannel channel = new NioSocketChannel();
    loop.register(channel).syncUninterruptibly();
    return traffic.open(client, new AcceptedSocket(channel, socketNanos::get));
  }

  private boolean isWaiting(ClientConnection connection) {
    synchronized (traffic) {
      return !connection.uploads.isEmpty() || !connection.jobs.isEmpty();
    }
  }
}
