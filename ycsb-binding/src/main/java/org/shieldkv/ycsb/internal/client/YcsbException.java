package org.shieldkv.ycsb.internal.client;

/** The client did not complete every operation, for a cause that is not SHIELD's. */
public final class YcsbException extends Exception {
  private static final long serialVersionUID = 1L;

  YcsbException(String message) {
    super(message);
  }
}
