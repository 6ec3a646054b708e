package org.shieldkv.rocksdb.internal;

import java.util.Objects;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.internal.storage.Uninterrupted;

/** What {@code jni/java_key_source.cc} calls. It owns, and wipes, each {@code secret} array. */
public record KeyBridge(KeySource source, String store) {

  /** Returns the new key's id. */
  byte[] issue(byte[] secret) {
    try (DataKey key = ask(() -> source.issue(store))) {
      Objects.requireNonNull(key, "issue returned null").exposeSecret(secret);
      return key.id().toBytes();
    }
  }

  void resolve(byte[] id, byte[] secret) {
    try (DataKey key = ask(() -> source.resolve(store, KeyId.of(id)))) {
      Objects.requireNonNull(key, "resolve returned null").exposeSecret(secret);
    }
  }

  void release(byte[] id) {
    if (source instanceof ConfiguredKeySource caching) {
      caching.release(store, KeyId.of(id));
    }
  }

  /**
   * The application's source may need its caller's locks. A remote one gives some keys only once,
   * so its requests are not repeated.
   */
  private DataKey ask(Uninterrupted.Task<DataKey, RuntimeException> request) {
    boolean isRemote = source instanceof ConfiguredKeySource configured && configured.isRemote();
    return isRemote ? Uninterrupted.run(request) : Uninterrupted.runHereFirst(request);
  }

  /** For whatever one of the above threw. */
  NativeErrors.Description describe(Throwable failure) {
    return NativeErrors.describe(
        failure instanceof ShieldException
            ? failure
            : new ShieldException(
                Reason.KEY,
                "the key source threw " + Printable.of(failure) + "; mend it, and try again"));
  }
}
