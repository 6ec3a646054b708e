package org.shieldkv.server.internal.traffic;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.netty.shaded.io.netty.channel.Channel;
import io.grpc.netty.shaded.io.netty.channel.ChannelDuplexHandler;
import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.channel.ChannelPromise;
import io.grpc.netty.shaded.io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.grpc.netty.shaded.io.netty.channel.socket.SocketChannel;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** An accepted socket, below TLS and HTTP. Thread-safe. */
public final class AcceptedSocket {
  /**
   * Flow control holds a reply's data back, but not headers or answers to pings. Only a client that
   * sends without ever reading makes this many wait.
   */
  private static final int MAX_UNSENT_BYTES = 256 << 10;

  private final Channel channel;
  private final InetSocketAddress remote;
  private final ChannelHandlerContext bottom;
  private final LongSupplier clock;
  private volatile long movedAtNanos;

  /**
   * It must be made before any other handler is added. {@code clock} is that of the channel's
   * thread.
   */
  AcceptedSocket(SocketChannel channel, LongSupplier clock) {
    this.clock = clock;
    this.channel = channel;
    this.remote = channel.remoteAddress();
    // A thread reads from all its ready sockets before it closes any. At Netty's sixteen reads for
    // each, clients could send it more in that time than all limits allow.
    channel
        .config()
        .<MaxMessagesRecvByteBufAllocator>getRecvByteBufAllocator()
        .maxMessagesPerRead(1);
    channel.pipeline().addFirst(new Bottom());
    this.bottom = channel.pipeline().firstContext();
  }

  public Channel channel() {
    return channel;
  }

  public InetSocketAddress remote() {
    return remote;
  }

  /** At once, where TLS and HTTP/2 would first wait for the client to read their last words. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void close() {
    // As a task, so that it may be called under a lock and from any handler.
    channel.eventLoop().execute(bottom::close);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public void whenClosed(Runnable action) {
    channel.closeFuture().addListener(closed -> action.run());
  }

  /** Closes it after {@code time}, if {@code condition} holds then. */
  public void closeAfter(Duration time, BooleanSupplier condition) {
    Runnable check =
        () -> {
          if (condition.getAsBoolean()) {
            close();
          }
        };
    Future<?> timer = channel.eventLoop().schedule(check, time.toNanos(), NANOSECONDS);
    whenClosed(() -> timer.cancel(false));
  }

  /**
   * The time since bytes last arrived or were handed to the socket, less the server's own delays.
   */
  long quietNanos() {
    return clock.getAsLong() - movedAtNanos;
  }

  /** A clock that stands still while the socket's thread is kept from its sockets. */
  long nowNanos() {
    return clock.getAsLong();
  }

  void restartQuietTime() {
    movedAtNanos = clock.getAsLong();
  }

  private final class Bottom extends ChannelDuplexHandler {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      restartQuietTime();
      context.fireChannelRead(bytes);
      if (channel.bytesBeforeWritable() > MAX_UNSENT_BYTES) {
        context.close();
      }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
      restartQuietTime();
      context.write(bytes, promise);
    }
  }
}
