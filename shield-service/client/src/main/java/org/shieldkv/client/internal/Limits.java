package org.shieldkv.client.internal;

import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.offload.Workers;

/** What both ends hold messages to. */
public final class Limits {
  public static final int MAX_BATCH = 256;
  public static final int RECEIPT_BYTES = 32;

  /** A full batch of the longest ids is 140 KB. */
  public static final int MAX_REQUEST_BYTES = 256 << 10;

  /** The largest reply holds the service's whole state. */
  public static final int MAX_REPLY_BYTES = 2 << 20;

  /** A job or its result, with a ticket. */
  public static final int MAX_JOB_MESSAGE_BYTES = Workers.MAX_BYTES + MAX_REQUEST_BYTES;

  /** How often either end of a job asks whether the other still lives, and how long it waits. */
  public static final int PING_SECONDS = 10;

  private Limits() {}

  /** Refuses a request that is malformed or over a limit. */
  public static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.ARGUMENT, message);
    }
  }
}
