package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.grpc.MethodDescriptor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Secret;

/** Writes HTTP/2 frames to a test's server, and reads nothing unless it is told to. */
final class RawClient {
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int SETTINGS = 4;
  private static final int WINDOW_UPDATE = 8;
  private static final int END_STREAM = 1;
  private static final int ACK = 1;
  private static final int END_HEADERS = 4;
  private static final int MAX_FRAME_BYTES = 16 << 10;

  private final SSLSocket socket;
  private int stream = -1;

  /** It tells the server that replies of any size are welcome. Closing {@code below} ends it. */
  RawClient(Socket below, SSLContext tls) throws IOException {
    socket =
        (SSLSocket) tls.getSocketFactory().createSocket(below, "127.0.0.1", below.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2"});
    socket.setSSLParameters(parameters);
    socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
    write(SETTINGS, 0, 0, ByteBuffer.allocate(6).putShort((short) 4).putInt(1 << 30).array());
    write(SETTINGS, ACK, 0, new byte[0]);
    grant(1 << 30);
  }

  static SSLContext tlsOf(CertificateAuthority.Issued own, Path authority)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "own",
        Pem.privateKey(Secret.inFile("key", own.key())),
        new char[0],
        Pem.certificates(own.certificate()).toArray(X509Certificate[]::new));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, new char[0]);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(
        keys.getKeyManagers(),
        new TrustManager[] {Certificates.trusting(Pem.certificates(authority))},
        null);
    return tls;
  }

  /** Starts a call, and sends nothing of its request. */
  void begin(MethodDescriptor<?, ?> method) throws IOException {
    stream += 2;
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    for (String header :
        List.of(
            ":method POST",
            ":scheme https",
            ":authority a",
            ":path /" + method.getFullMethodName(),
            "content-type application/grpc",
            "te trailers")) {
      block.write(0);
      for (String text : header.split(" ", -1)) {
        block.write(text.length());
        block.writeBytes(text.getBytes(US_ASCII));
      }
    }
    write(HEADERS, END_HEADERS, stream, block.toByteArray());
  }

  /** Sends {@code start} of a request of {@code length} bytes, and ends it if that is all. */
  void send(int length, byte[] start) throws IOException {
    byte[] all =
        ByteBuffer.allocate(5 + start.length).put((byte) 0).putInt(length).put(start).array();
    for (int at = 0; at < all.length; at += MAX_FRAME_BYTES) {
      int end = Math.min(at + MAX_FRAME_BYTES, all.length);
      write(
          DATA,
          end == all.length && start.length == length ? END_STREAM : 0,
          stream,
          Arrays.copyOfRange(all, at, end));
    }
  }

  void call(MethodDescriptor<?, ?> method, byte[] request) throws IOException {
    begin(method);
    send(request.length, request);
  }

  /** Widens the connection's window. It fails soon after the server has closed the connection. */
  void grant(int bytes) throws IOException {
    write(WINDOW_UPDATE, 0, 0, ByteBuffer.allocate(4).putInt(bytes).array());
  }

  void discard(int bytes) throws IOException {
    socket.getInputStream().skipNBytes(bytes);
  }

  private void write(int type, int flags, int id, byte[] payload) throws IOException {
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(9 + payload.length)
                .putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(id)
                .put(payload)
                .array());
  }
}
