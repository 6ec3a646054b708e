package org.shieldkv.bench.internal.trial;

import java.io.IOException;

/** A contender lost or changed data, so its speed means nothing. */
final class WrongResultException extends IOException {
  private static final long serialVersionUID = 1L;

  WrongResultException(String what) {
    super("Wrong result: " + what);
  }
}
