package org.shieldkv.server.internal.store.valuelog.index;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;

/** The pages of one tree in an outside store, behind a cache. Any thread may read. */
final class TreePages {
  static final int PREFIX_BYTES = 8;

  /** A key seals one page. */
  private static final byte[] NONCE = new byte[Aead.NONCE_BYTES];

  private static final ThreadLocal<Aead> CIPHER =
      ThreadLocal.withInitial(
          () -> new Aead(org.shieldkv.Cipher.AES_256_GCM, new byte[Aead.KEY_BYTES]));

  /**
   * A full cache takes one in so many of the leaves that it misses. Hot ones still get in soon, and
   * the others no longer outlive a garbage collection.
   */
  private static final int ADMISSION_ODDS = 8;

  private static final int MAX_RECENT = 64;
  private static final int CACHE_BYTES_PER_RECENT = 256 << 10;

  private record Recent(long number, TreePage page) {}

  private final UntrustedStore outside;
  private final byte[] prefix;
  private final Cache<Long, TreePage> cache;
  private final long cacheBytes;

  /** Leaves that were not taken. A write follows its read at once. */
  private final AtomicReferenceArray<@Nullable Recent> recent;

  /** {@code prefix} starts the name of each. */
  TreePages(UntrustedStore outside, byte[] prefix, long cacheBytes) {
    this.outside = outside;
    this.prefix = prefix;
    this.cacheBytes = cacheBytes;
    recent =
        new AtomicReferenceArray<>((int) Math.min(MAX_RECENT, cacheBytes / CACHE_BYTES_PER_RECENT));
    cache =
        CacheBuilder.newBuilder()
            .maximumWeight(cacheBytes)
            .<Long, TreePage>weigher((number, page) -> page.memoryBytes())
            .build();
  }

  byte[] prefix() {
    return prefix;
  }

  TreePage read(PageRef ref) {
    TreePage page = cache.getIfPresent(ref.number());
    if (page != null) {
      return page;
    }
    int slot = recent.length() == 0 ? -1 : (int) (ref.number() % recent.length());
    Recent last = slot < 0 ? null : recent.get(slot);
    page = last != null && last.number() == ref.number() ? last.page() : fetch(ref);
    if (slot < 0 || admits(page)) {
      cache.put(ref.number(), page);
    } else {
      recent.set(slot, new Recent(ref.number(), page));
    }
    return page;
  }

  /** For a page that is about to be replaced, and so not worth keeping. */
  TreePage readOnce(PageRef ref) {
    TreePage page = cache.getIfPresent(ref.number());
    return page == null ? fetch(ref) : page;
  }

  PageRef write(long number, byte[] page) {
    PageRef ref = new PageRef(number, Entropy.bytes(Aead.KEY_BYTES));
    byte[] sealed = new byte[page.length + Aead.TAG_BYTES];
    cipherOf(ref).seal(NONCE, nameOf(number), page, 0, page.length, sealed, 0);
    outside.put(nameOf(number), sealed);
    return ref;
  }

  void delete(long number) {
    cache.invalidate(number);
    outside.delete(nameOf(number));
  }

  private boolean admits(TreePage page) {
    return page.level() > 0
        || cache.size() * page.memoryBytes() < cacheBytes * 3 / 4
        || ThreadLocalRandom.current().nextInt(ADMISSION_ODDS) == 0;
  }

  private TreePage fetch(PageRef ref) {
    byte[] name = nameOf(ref.number());
    byte[] sealed = outside.get(name);
    if (sealed == null) {
      throw wrongAnswer(name, "does not have");
    }
    byte[] page = new byte[Math.max(0, sealed.length - Aead.TAG_BYTES)];
    if (page.length == 0 || !cipherOf(ref).open(NONCE, name, sealed, 0, page.length, page)) {
      throw wrongAnswer(name, "returns an old, swapped or altered row for");
    }
    return new TreePage(page);
  }

  private byte[] nameOf(long number) {
    return ByteBuffer.allocate(PREFIX_BYTES + Long.BYTES).put(prefix).putLong(number).array();
  }

  private static Aead cipherOf(PageRef ref) {
    Aead cipher = CIPHER.get();
    cipher.rekey(ref.key());
    return cipher;
  }

  private static ShieldException wrongAnswer(byte[] name, String what) {
    return new ShieldException(
        Reason.DAMAGED,
        "The outside store %s the index page %s; check shield.server.index, or put the row back"
            .formatted(what, HexFormat.of().formatHex(name)));
  }
}
