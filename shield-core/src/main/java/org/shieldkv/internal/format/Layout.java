package org.shieldkv.internal.format;

/** How content follows the header. */
public enum Layout {
  /** For files that are written once and read at random. */
  CHUNKED,
  /** For files that are flushed piece by piece, read while they grow, or reopened. */
  LOG
}
