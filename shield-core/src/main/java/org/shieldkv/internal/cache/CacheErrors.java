package org.shieldkv.internal.cache;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.shieldkv.internal.text.IoErrors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs I/O errors of the key cache. They are not fatal, because a key can be fetched again. */
final class CacheErrors {
  private static final Logger LOG = LoggerFactory.getLogger(KeyCache.class);

  private final AtomicBoolean warned = new AtomicBoolean();

  void note(IOException failure) {
    if (warned.getAndSet(true)) {
      LOG.debug("The key cache failed: {}", IoErrors.describe(failure));
    } else {
      LOG.warn(
          "The key cache failed, so this host may not get through an outage: {}",
          IoErrors.describe(failure));
    }
  }
}
