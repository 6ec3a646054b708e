package org.shieldkv.server.internal.traffic;

import io.grpc.netty.shaded.io.netty.buffer.ByteBuf;
import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2CodecUtil;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Error;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Exception;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2FrameListenerDecorator;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Stream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Collects each request of a connection, and passes it to gRPC when it is whole. gRPC itself would
 * let a client send all its requests at once, whatever their size. Here a request gets no more than
 * HTTP/2's first window until {@link TrafficControl} has room for the length that it announces. It
 * runs on the connection's thread.
 */
public final class RequestReader extends Http2FrameListenerDecorator {
  /** HTTP/2's default, which holds even before the client has seen the server's settings. */
  public static final int WINDOW_BYTES = Http2CodecUtil.DEFAULT_WINDOW_SIZE;

  /** So that a long round trip does not slow an upload down. It commits no memory. */
  private static final int CONNECTION_WINDOW_BYTES = 16 << 20;

  /** About what gRPC and Netty keep for a call. */
  private static final int CALL_BYTES = 4 << 10;

  /** A byte that says whether the message is compressed, and its length. */
  private static final int PREFIX_BYTES = 5;

  private final TrafficControl traffic;
  private final ClientConnection connection;
  private final int maxRequestBytes;
  private final Http2ConnectionHandler handler;
  private final ChannelHandlerContext context;
  private final Map<Integer, Request> requests = new HashMap<>();

  private RequestReader(
      TrafficControl traffic,
      ClientConnection connection,
      int maxRequestBytes,
      Http2ConnectionHandler handler) {
    super(handler.decoder().frameListener());
    this.traffic = traffic;
    this.connection = connection;
    this.maxRequestBytes = maxRequestBytes;
    this.handler = handler;
    this.context = connection.socket.channel().pipeline().context(handler);
  }

  /** To be called on the connection's thread, once gRPC has set it up and before its first call. */
  public static void install(
      TrafficControl traffic, ClientConnection connection, int maxRequestBytes)
      throws Http2Exception {
    Http2ConnectionHandler handler =
        connection.socket.channel().pipeline().get(Http2ConnectionHandler.class);
    RequestReader reader = new RequestReader(traffic, connection, maxRequestBytes, handler);
    handler.decoder().frameListener(reader);
    handler.connection().addListener(reader.new Streams());
    handler
        .decoder()
        .flowController()
        .incrementWindowSize(handler.connection().connectionStream(), CONNECTION_WINDOW_BYTES);
  }

  /** Returns how many bytes the client may send again at once. gRPC gives back the others. */
  @Override
  public int onDataRead(
      ChannelHandlerContext unused, int id, ByteBuf data, int padding, boolean last)
      throws Http2Exception {
    Objects.requireNonNull(requests.get(id)).add(data, last);
    return padding;
  }

  private static boolean isOneMessage(ByteBuf data) {
    return data.readableBytes() >= PREFIX_BYTES
        && data.getInt(data.readerIndex() + 1) == data.readableBytes() - PREFIX_BYTES;
  }

  private final class Streams extends Http2ConnectionAdapter {
    @Override
    public void onStreamActive(Http2Stream stream) {
      requests.put(stream.id(), new Request(stream));
    }

    @Override
    public void onStreamClosed(Http2Stream stream) {
      Optional.ofNullable(requests.remove(stream.id())).ifPresent(Request::end);
    }
  }

  /** It stays counted until its call ends, since the server keeps a copy for that long. */
  private final class Request {
    private final Http2Stream stream;
    private @Nullable ByteBuf collected;
    private ClientConnection.@Nullable Upload upload;
    private long unaskedBytes;

    /** With the prefix; 0 until that has arrived. */
    private int length;

    private boolean admitted;
    private boolean passedOn;

    Request(Http2Stream stream) {
      this.stream = stream;
      holdUnasked(CALL_BYTES);
      traffic.await(connection, this, true);
    }

    void add(ByteBuf data, boolean last) throws Http2Exception {
      if (passedOn) {
        // The rest of a request that was too large.
        return;
      }
      if (!admitted) {
        holdUnasked(data.readableBytes());
      }
      if (collected == null && last && isOneMessage(data)) {
        passOn(data, true);
        return;
      }
      ByteBuf all = collected == null ? context.alloc().buffer(data.readableBytes()) : collected;
      collected = all.writeBytes(data);
      if (length == 0 && all.readableBytes() >= PREFIX_BYTES) {
        long announced = all.getUnsignedInt(1);
        if (announced > maxRequestBytes) {
          // gRPC refuses it with the status that clients know.
          passOn(all, last);
          return;
        }
        length = PREFIX_BYTES + (int) announced;
        if (length > WINDOW_BYTES) {
          traffic.await(connection, this, false);
          upload = new ClientConnection.Upload(length, this::openWindow);
          traffic.askFor(connection, upload);
        }
      }
      if (length > 0 && all.readableBytes() > length) {
        throw Http2Exception.streamError(
            stream.id(), Http2Error.PROTOCOL_ERROR, "A call has one request");
      }
      if (last) {
        passOn(all, true);
      }
    }

    void end() {
      release();
      traffic.endRequest(connection, this, unaskedBytes, upload);
    }

    private void openWindow() {
      if (collected == null) {
        return;
      }
      try {
        admitted = true;
        traffic.await(connection, this, true);
        collected.capacity(length);
        handler.decoder().flowController().incrementWindowSize(stream, length);
        handler.flush(context);
      } catch (Http2Exception e) {
        handler.onError(context, false, e);
      }
    }

    private void passOn(ByteBuf bytes, boolean last) throws Http2Exception {
      passedOn = true;
      traffic.await(connection, this, false);
      try {
        listener.onDataRead(context, stream.id(), bytes, 0, last);
      } finally {
        release();
      }
    }

    private void holdUnasked(int bytes) {
      unaskedBytes += bytes;
      traffic.holdUnasked(connection, bytes);
    }

    private void release() {
      if (collected != null) {
        collected.release();
        collected = null;
      }
    }
  }
}
