package org.shieldkv.server.internal.traffic;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.channel.ChannelInboundHandlerAdapter;
import io.grpc.netty.shaded.io.netty.channel.ChannelInitializer;
import io.grpc.netty.shaded.io.netty.channel.EventLoop;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.ServerChannel;
import io.grpc.netty.shaded.io.netty.channel.epoll.Epoll;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollChannelOption;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollIoHandler;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollServerSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.group.ChannelGroup;
import io.grpc.netty.shaded.io.netty.channel.group.DefaultChannelGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.SocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.netty.shaded.io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The threads and the listening socket of one port. */
public final class Sockets implements AutoCloseable {
  private static final int GRACE_SECONDS = 2;

  /** The kernel would otherwise take megabytes of replies for a client that does not read. */
  private static final long UNSENT_BYTES_IN_KERNEL = 128 << 10;

  private static final Duration TICK = Duration.ofMillis(50);

  private final EventLoopGroup threads;
  private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);

  /**
   * Each thread's clock stands still while the thread is kept from its sockets, so that no client
   * is blamed for a busy server or a garbage collection.
   */
  private final Map<EventLoop, AtomicLong> clocks = new ConcurrentHashMap<>();

  /** With a {@code count} of 0, Netty chooses the number of threads. */
  public Sockets(String name, int count) {
    threads =
        new MultiThreadIoEventLoopGroup(
            count,
            new DefaultThreadFactory(name, true),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
  }

  public EventLoopGroup threads() {
    return threads;
  }

  /** {@code accepted} gets each connection on its own thread, before it has read a byte. */
  public ServerChannel newListener(Consumer<AcceptedSocket> accepted) {
    ServerChannel listener =
        Epoll.isAvailable() ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    listener
        .pipeline()
        .addLast(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelRead(ChannelHandlerContext context, Object connection) {
                ((SocketChannel) connection).pipeline().addLast(initializer(accepted));
                context.fireChannelRead(connection);
              }
            });
    channels.add(listener);
    return listener;
  }

  /** Closes the port and its connections. */
  @Override
  public void close() {
    // A thread that is told to end may do so without closing its channels.
    channels.close().awaitUninterruptibly(GRACE_SECONDS, SECONDS);
    threads
        .shutdownGracefully(0, GRACE_SECONDS, SECONDS)
        .awaitUninterruptibly(2L * GRACE_SECONDS, SECONDS);
  }

  private ChannelInitializer<SocketChannel> initializer(Consumer<AcceptedSocket> accepted) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(SocketChannel channel) {
        channels.add(channel);
        // It does nothing without epoll.
        channel.config().setOption(EpollChannelOption.TCP_NOTSENT_LOWAT, UNSENT_BYTES_IN_KERNEL);
        AtomicLong clock = clocks.computeIfAbsent(channel.eventLoop(), Sockets::startClock);
        accepted.accept(new AcceptedSocket(channel, clock::get));
      }
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the thread.
  private static AtomicLong startClock(EventLoop thread) {
    AtomicLong nanos = new AtomicLong();
    thread.scheduleWithFixedDelay(
        () -> nanos.addAndGet(TICK.toNanos()), 0, TICK.toNanos(), NANOSECONDS);
    return nanos;
  }
}
