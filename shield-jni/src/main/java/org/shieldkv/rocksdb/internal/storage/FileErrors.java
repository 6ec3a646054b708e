package org.shieldkv.rocksdb.internal.storage;

import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/** Makes exceptions whose message is a path or a URI, made safe to show, and then {@code text}. */
public final class FileErrors {
  private FileErrors() {}

  public static ShieldException conflict(Object path, String text) {
    return of(Reason.CONFLICT, path, text);
  }

  public static ShieldException damaged(Object path, String text) {
    return of(Reason.DAMAGED, path, text);
  }

  public static ShieldException unsupported(Object path, String text) {
    return of(Reason.UNSUPPORTED, path, text);
  }

  private static ShieldException of(Reason reason, Object path, String text) {
    return new ShieldException(reason, Printable.of(path) + " " + text);
  }
}
