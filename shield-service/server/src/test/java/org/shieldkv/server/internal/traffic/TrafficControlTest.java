package org.shieldkv.server.internal.traffic;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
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
  private final AtomicLong wireNanos = new AtomicLong();
  private final List<String> closed = new CopyOnWriteArrayList<>();
  private final TrafficControl traffic = new TrafficControl(new Capacity(256 << 20, 32), job -> {}, closed::add);

  @AfterEach
  void stop() {
    loop.shutdownGracefully(0, 0, SECONDS).syncUninterruptibly();
  }

  @ParameterizedTest
  @EnumSource
  void aClientThatWaitsForItsOwnShareLosesOnlyAStalledConnection(Direction direction) {
    ClientConnection slow = slowLink("a", direction);
    ClientConnection waiting = ask("a", direction);
    traffic.sweep();
    assertThat(closed).isEmpty();
    assertThat(isWaiting(waiting)).isTrue();
    assertThat(isWaiting(ask("b", Direction.REPLIES))).isFalse();

    wireNanos.addAndGet(SECONDS.toNanos(1));
    traffic.sweep();
    assertThat(closed).containsExactly("a");
    assertThat(slow.closed).isTrue();
    assertThat(isWaiting(waiting)).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aSlowConnectionThatKeepsAnotherClientWaitingIsClosed(Direction direction) {
    slowLink("a", direction);
    if (direction == Direction.REPLIES) {
      traffic.holdReply(open("c"), new ClientConnection.Job(0, () -> {}), MESSAGE_BYTES);
    }

    assertThat(isWaiting(ask("b", direction))).isFalse();
    assertThat(closed).containsExactly("a");
  }

  /** It is ten seconds into a transfer, and has just moved a byte. */
  private ClientConnection slowLink(String client, Direction direction) {
    ClientConnection link = ask(client, direction);
    ClientConnection.Job transfer = new ClientConnection.Job(0, () -> {});
    if (direction == Direction.REPLIES) {
      traffic.holdReply(link, transfer, MESSAGE_BYTES);
    } else {
      traffic.await(link, transfer, true);
    }
    link.transfers.put(transfer, System.nanoTime() - SECONDS.toNanos(10));
    return link;
  }

  private ClientConnection ask(String client, Direction direction) {
    ClientConnection link = open(client);
    if (direction == Direction.REQUESTS) {
      traffic.askFor(link, new ClientConnection.Upload(MESSAGE_BYTES, () -> {}));
    } else {
      traffic.submit(link, new ClientConnection.Job(0, () -> {}));
    }
    return link;
  }

  private ClientConnection open(String client) {
    NioSocketChannel channel = new NioSocketChannel();
    loop.register(channel).syncUninterruptibly();
    return traffic.open(client, new AcceptedSocket(channel, wireNanos::get));
  }

  private static boolean isWaiting(ClientConnection link) {
    return !link.uploads.isEmpty() || !link.jobs.isEmpty();
  }
}
