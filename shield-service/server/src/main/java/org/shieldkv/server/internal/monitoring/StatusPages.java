package org.shieldkv.server.internal.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.netty.shaded.io.netty.bootstrap.ServerBootstrap;
import io.grpc.netty.shaded.io.netty.buffer.Unpooled;
import io.grpc.netty.shaded.io.netty.channel.Channel;
import io.grpc.netty.shaded.io.netty.channel.ChannelFactory;
import io.grpc.netty.shaded.io.netty.channel.ChannelFuture;
import io.grpc.netty.shaded.io.netty.channel.ChannelFutureListener;
import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.channel.ChannelInitializer;
import io.grpc.netty.shaded.io.netty.channel.ServerChannel;
import io.grpc.netty.shaded.io.netty.channel.SimpleChannelInboundHandler;
import io.grpc.netty.shaded.io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.grpc.netty.shaded.io.netty.handler.codec.http.FullHttpResponse;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpHeaderNames;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpHeaderValues;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpMethod;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpRequest;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpResponseStatus;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpServerCodec;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpVersion;
import io.grpc.netty.shaded.io.netty.handler.codec.http.QueryStringDecoder;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.shieldkv.server.internal.traffic.AcceptedSocket;
import org.shieldkv.server.internal.traffic.ConnectionTable;
import org.shieldkv.server.internal.traffic.Sockets;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /metrics} and {@code /health} over plain HTTP, one request on each connection.
 * Neither shows a name or a path.
 */
public final class StatusPages implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 256;
  private static final Duration LONGEST_CONNECTION = Duration.ofSeconds(10);
  private static final String TEXT = "text/plain; charset=utf-8";

  private final Sockets sockets = new Sockets("shield-status", 1);
  private final ConnectionTable connections = new ConnectionTable(MAX_CONNECTIONS);
  private final ServerMetrics metrics;
  private final Supplier<List<String>> failingParts;
  private final int port;

  /** {@code failingParts} gives a word for each part of the server that does not work. */
  public StatusPages(
      InetSocketAddress address, ServerMetrics metrics, Supplier<List<String>> failingParts)
      throws IOException {
    this.metrics = metrics;
    this.failingParts = failingParts;
    ChannelFactory<ServerChannel> listeners = () -> sockets.newListener(this::accept);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(sockets.threads())
            .channelFactory(listeners)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(new HttpServerCodec(), new Exchange());
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      sockets.close();
      throw new IOException(bound.cause());
    }
    port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    sockets.close();
  }

  private void accept(AcceptedSocket socket) {
    connections.add(socket.remote().getAddress(), socket);
    socket.closeAfter(LONGEST_CONNECTION, () -> true);
  }

  private FullHttpResponse answer(HttpRequest request) throws IOException {
    if (request.decoderResult().isFailure()) {
      return reply(HttpResponseStatus.BAD_REQUEST, TEXT, new byte[0]);
    }
    if (!List.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.method())) {
      return reply(HttpResponseStatus.METHOD_NOT_ALLOWED, TEXT, new byte[0]);
    }
    return switch (new QueryStringDecoder(request.uri()).rawPath()) {
      case "/metrics" ->
          reply(HttpResponseStatus.OK, PrometheusTextFormatWriter.CONTENT_TYPE, metrics.scrape());
      case "/health" -> health();
      default -> reply(HttpResponseStatus.NOT_FOUND, TEXT, new byte[0]);
    };
  }

  private FullHttpResponse health() {
    List<String> failing = failingParts.get();
    String text = failing.isEmpty() ? "ok\n" : "failing: " + String.join(", ", failing) + "\n";
    return reply(
        failing.isEmpty() ? HttpResponseStatus.OK : HttpResponseStatus.SERVICE_UNAVAILABLE,
        TEXT,
        text.getBytes(UTF_8));
  }

  private static FullHttpResponse reply(HttpResponseStatus status, String type, byte[] body) {
    FullHttpResponse reply =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    reply
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, type)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
    return reply;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The connection ends either way.
  private final class Exchange extends SimpleChannelInboundHandler<HttpRequest> {
    private boolean answered;

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request)
        throws IOException {
      if (!answered) {
        answered = true;
        context.writeAndFlush(answer(request)).addListener(ChannelFutureListener.CLOSE);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      LoggerFactory.getLogger(StatusPages.class).debug("A status page was not served", failure);
      context.close();
    }
  }
}
