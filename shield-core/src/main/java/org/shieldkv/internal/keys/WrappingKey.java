package org.shieldkv.internal.keys;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Function;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;

/**
 * A key that data keys are wrapped under. Thread-safe. It keeps its ciphers, since setting one up
 * costs more than all the rest of opening a file.
 */
public final class WrappingKey implements AutoCloseable {
  private final byte[] key;
  private final Deque<Aead> idle = new ArrayDeque<>(1);
  private boolean closed;

  /** Takes over {@code key}. */
  public WrappingKey(byte[] key) {
    this.key = key;
  }

  /** Wipes the key. A call that is under way ends with the right key, and then wipes its copy. */
  @Override
  public synchronized void close() {
    closed = true;
    Arrays.fill(key, (byte) 0);
    idle.forEach(Aead::close);
    idle.clear();
  }

  <T> T use(Function<Aead, T> action) {
    Aead aead = borrow();
    try {
      return action.apply(aead);
    } finally {
      giveBack(aead);
    }
  }

  private synchronized Aead borrow() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "The key source was used after it was closed");
    }
    return idle.isEmpty() ? new Aead(Cipher.AES_256_GCM, key) : idle.pop();
  }

  private synchronized void giveBack(Aead aead) {
    if (closed) {
      aead.close();
    } else {
      idle.push(aead);
    }
  }
}
