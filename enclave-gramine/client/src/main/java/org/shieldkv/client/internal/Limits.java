package org.shieldkv.client.internal;

/** What both ends hold messages to. */
public final class Limits {
  public static final int MAX_BATCH = 256;
  public static final int RECEIPT_BYTES = 32;

  /** A full batch of the longest ids is 140 KB. */
  public static final int MAX_REQUEST_BYTES = 256 << 10;

  /** The largest reply holds the service's whole state. */
  public static final int MAX_REPLY_BYTES = 2 << 20;

  private Limits() {}
}
