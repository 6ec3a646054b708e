package org.shieldkv.client.internal;

import org.shieldkv.ShieldException;

/** The service has changed since the generation that a request was made for. */
public final class OutdatedException extends ShieldException {
  private static final long serialVersionUID = 1L;

  public OutdatedException() {
    super(Reason.CONFLICT, "Another change to the key service came first; try again");
  }
}
