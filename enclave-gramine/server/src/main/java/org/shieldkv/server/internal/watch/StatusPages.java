package org.shieldkv.server.internal.watch;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/** Serves {@code /metrics} and {@code /health} over plain HTTP. Neither shows a name or a path. */
public final class StatusPages implements AutoCloseable {
  private static final int MAX_THREADS = 16;
  private static final String TEXT = "text/plain; charset=utf-8";

  private final HttpServer server;
  private final Metrics metrics;
  private final Supplier<List<String>> sickParts;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          60,
          SECONDS,
          new SynchronousQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("shield-status-%d").build());

  /** {@code sickParts} gives a word for each part of the server that does not work. */
  public StatusPages(InetSocketAddress address, Metrics metrics, Supplier<List<String>> sickParts)
      throws IOException {
    this.metrics = metrics;
    this.sickParts = sickParts;
    this.server = HttpServer.create(address, 0);
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
        exchange.sendResponseHeaders(HTTP_BAD_METHOD, -1);
      } else if ("/metrics".equals(path)) {
        send(exchange, HTTP_OK, PrometheusTextFormatWriter.CONTENT_TYPE, metrics.scrape());
      } else if ("/health".equals(path)) {
        List<String> sick = sickParts.get();
        String text = sick.isEmpty() ? "ok\n" : "failing: " + String.join(", ", sick) + "\n";
        send(exchange, sick.isEmpty() ? HTTP_OK : HTTP_UNAVAILABLE, TEXT, text.getBytes(UTF_8));
      } else {
        exchange.sendResponseHeaders(HTTP_NOT_FOUND, -1);
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
    } else {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
