package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import org.shieldkv.client.internal.rpc.GetRequest;
import org.shieldkv.client.internal.rpc.StoreGrpc;

/** What a bad client does with one connection. Each goes on until the connection fails. */
enum Misbehaviour {
  /** Never starts TLS. */
  SILENT {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException {
      socket.getInputStream().readAllBytes();
    }
  },
  /** Sends half a request to the port of the status pages. */
  STALLED_ON_STATUS_PORT {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException {
      socket.getOutputStream().write("GET /health HTTP/1.1\r\nHost:".getBytes(US_ASCII));
      socket.getInputStream().readAllBytes();
    }
  },
  /** Starts all the calls that it may, and sends no request. */
  UNFINISHED_CALLS {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException, InterruptedException {
      RawClient client = new RawClient(socket, tls);
      for (int i = 0; i < CALLS; i++) {
        client.begin(StoreGrpc.getGetMethod());
      }
      linger(client);
    }
  },
  /** Announces writes of 8 MiB, and stops after 60,000 bytes of each. */
  STALLED_WRITER {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException, InterruptedException {
      RawClient client = new RawClient(socket, tls);
      for (int i = 0; i < CALLS; i++) {
        client.begin(StoreGrpc.getWriteMethod());
        client.send(8 << 20, new byte[60_000]);
      }
      linger(client);
    }
  },
  /** Asks for a value of 1 MiB in every call, and reads nothing. */
  STALLED_READER {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException, InterruptedException {
      linger(askForLargeValues(socket, tls));
    }
  },
  /** The same, but it reads 16 KiB ten times a second. */
  SLOW_READER {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException, InterruptedException {
      RawClient client = askForLargeValues(socket, tls);
      while (true) {
        client.discard(16 << 10);
        Thread.sleep(100);
      }
    }
  },
  /** Sends 200 malformed requests a second, and reads no refusal. */
  MALFORMED_REQUESTS {
    @Override
    void run(Socket socket, SSLContext tls) throws IOException, InterruptedException {
      RawClient client = new RawClient(socket, tls);
      while (true) {
        for (int i = 0; i < 20; i++) {
          client.call(StoreGrpc.getGetMethod(), new byte[] {-1});
        }
        Thread.sleep(100);
      }
    }
  };

  static final String LARGE_KEY = "large";

  private static final int CALLS = 64;

  abstract void run(Socket socket, SSLContext tls) throws IOException, InterruptedException;

  private static RawClient askForLargeValues(Socket socket, SSLContext tls) throws IOException {
    RawClient client = new RawClient(socket, tls);
    for (int i = 0; i < CALLS; i++) {
      client.call(
          StoreGrpc.getGetMethod(),
          GetRequest.newBuilder().setKey(ByteString.copyFromUtf8(LARGE_KEY)).build().toByteArray());
    }
    return client;
  }

  private static void linger(RawClient client) throws IOException, InterruptedException {
    while (true) {
      Thread.sleep(500);
      client.grant(1);
    }
  }
}
