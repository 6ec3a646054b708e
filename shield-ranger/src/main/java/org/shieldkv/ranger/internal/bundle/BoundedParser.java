package org.shieldkv.ranger.internal.bundle;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Stops before the tree that is built from it takes a quarter of the heap. A policy file has to be
 * parsed before its signatures can be checked, and a tree can be fifty times as large as its text.
 */
final class BoundedParser extends JsonParserDelegate {
  // What Jackson's nodes take, rounded up.
  private static final int CONTAINER_BYTES = 160;
  private static final int TOKEN_BYTES = 64;

  private final String what;
  private final long limitBytes = Runtime.getRuntime().maxMemory() / 4;
  private long treeBytes;

  BoundedParser(JsonParser parser, String what) {
    super(parser);
    this.what = what;
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    JsonToken token = super.nextToken();
    if (token != null && !token.isStructEnd()) {
      treeBytes += token.isStructStart() ? CONTAINER_BYTES : TOKEN_BYTES + 2L * getTextLength();
    }
    if (treeBytes > limitBytes) {
      throw Json.refusal(
          what,
          "would take more than %s MiB of memory, a quarter of the heap; if the file is the right one, raise -Xmx"
              .formatted(limitBytes >> 20));
    }
    return token;
  }
}
