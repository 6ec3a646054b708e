package org.shieldkv.server.internal.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.time.Duration;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.ScanReply;
import org.shieldkv.ranger.internal.engine.Access;

/** Collects one page of a scan. */
final class ScanPage implements BiPredicate<byte[], byte[]> {
  static final int MAX_REPLY_BYTES = 1 << 20;

  /**
   * Hidden records cost time too. A limit on their number would tell exactly how many lie in a
   * range, and so spell out their keys; this tells only what the caller's own clock does.
   */
  static final Duration MAX_TIME = Duration.ofMillis(500);

  private final ScanReply.Builder reply = ScanReply.newBuilder();
  private final Labels labels;
  private final CallerPermissions rights;
  private final int limit;
  private final Function<byte[], ByteString> cursorAt;
  private int replyBytes;
  private final long startNanos = System.nanoTime();

  /** Whether the last record was hidden. So a page always gets past at least one. */
  private boolean skipping;

  ScanPage(
      Labels labels, CallerPermissions rights, int limit, Function<byte[], ByteString> cursorAt) {
    this.labels = labels;
    this.rights = rights;
    this.limit = limit;
    this.cursorAt = cursorAt;
  }

  @Override
  public boolean test(byte[] recordKey, byte[] record) {
    if (skipping && System.nanoTime() - startNanos > MAX_TIME.toNanos()) {
      reply.setMore(true).setCursor(cursorAt.apply(recordKey));
      return false;
    }

    Labels.Key key = labels.keyOf(record);
    skipping = !rights.allow(Access.READ, key.label());
    if (!skipping) {
      reply.addRows(
          Row.newBuilder()
              .setKey(UnsafeByteOperations.unsafeWrap(recordKey))
              .setValue(RecordCipher.ofThisThread().open(key, recordKey, record))
              .setLabel(key.label()));
      replyBytes += recordKey.length + record.length;
      reply.setMore(reply.getRowsCount() == limit || replyBytes >= MAX_REPLY_BYTES);
    }
    return !reply.getMore();
  }

  ScanReply.Builder reply() {
    return reply;
  }
}
