package org.shieldkv.internal.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeySource;

/** An authentic header and the ciphers that follow from it. Closing it wipes them. */
final class FileKey implements AutoCloseable {
  private final FileName name;
  private final FileHeader header;
  private final byte[] contentKey;
  private final Token token;
  private byte[] cachedSalt = {};
  private @Nullable Aead cached;
  private @Nullable ChunkCipher chunks;
  private boolean closed;

  private FileKey(FileName name, FileHeader header, byte[] contentKey, Token token) {
    this.name = name;
    this.header = header;
    this.contentKey = contentKey;
    this.token = token;
  }

  /** Has a key issued, and writes the header to an empty {@code output}. */
  static FileKey create(
      AppendOutput output, NewFile file, Layout layout, KeySource keys, IntFunction<byte[]> salts)
      throws IOException {
    FileName name = new FileName(file.path());
    byte[] salt = salts.apply(FileHeader.SALT_BYTES);
    file.original().ifPresent(old -> System.arraycopy(old.salt(), 0, salt, 0, FileHeader.ID_BYTES));
    try (DataKey dataKey = ask(name, () -> keys.issue(file.store()));
        Derived derived = new Derived(dataKey, salt)) {
      byte[] sealedToken =
          file.token().map(token -> derived.seal(token, file.cipher())).orElse(new byte[0]);
      FileHeader header =
          FileHeader.create(file, layout, dataKey.id(), salt, sealedToken, derived.headerKey);
      output.append(header.toBytes(), 0, FileHeader.BYTES);
      return new FileKey(
          name, header, derived.contentKey.clone(), file.token().orElse(derived.token));
    }
  }

  /** Makes the checks on a header that need the store's name, the key or the file's name. */
  static FileKey unlock(FileName name, FileHeader header, String store, KeySource keys) {
    if (!header.isOfStore(store)) {
      throw new ShieldException(
          Reason.KEY,
          "%s belongs to store \"%s\", not to \"%s\"; check shield.store"
              .formatted(name, Printable.of(header.store()), Printable.of(store)));
    }
    try (DataKey dataKey = ask(name, () -> keys.resolve(store, header.keyId()));
        Derived derived = new Derived(dataKey, header.salt())) {
      if (!header.isAuthentic(derived.headerKey)) {
        throw new DamageException(name, 0, "its header was altered");
      }
      if (!name.admits(header.name())) {
        throw new DamageException(
            name, 0, "it was created as " + Printable.of(header.name()) + " and then moved");
      }
      Token token =
          header
              .sealedToken()
              .map(stored -> derived.open(stored, header.cipher(), name))
              .orElse(derived.token);
      return new FileKey(name, header, derived.contentKey.clone(), token);
    }
  }

  FileName name() {
    return name;
  }

  FileHeader header() {
    return header;
  }

  Token token() {
    return token;
  }

  /** The cipher of the chunked layout. It belongs to this object. */
  ChunkCipher chunkCipher() {
    requireOpen();
    if (chunks == null) {
      chunks = newChunkCipher();
    }
    return chunks;
  }

  /** One that belongs to the caller. */
  ChunkCipher newChunkCipher() {
    requireOpen();
    return new ChunkCipher(header.cipher(), contentKey);
  }

  /** The cipher of a log's segment. It belongs to this object, and lasts until the next call. */
  Aead segmentCipher(byte[] salt) {
    requireOpen();
    if (cached == null || !Arrays.equals(salt, cachedSalt)) {
      dropCipher();
      byte[] key = Sha256.hkdf(contentKey, salt, "shield 1 segment", Aead.KEY_BYTES);
      try {
        cached = new Aead(header.cipher(), key);
        cachedSalt = salt.clone();
      } finally {
        Arrays.fill(key, (byte) 0);
      }
    }
    return cached;
  }

  void requireOpen() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, name + " was used after it was closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    Arrays.fill(contentKey, (byte) 0);
    dropCipher();
    if (chunks != null) {
      chunks.close();
    }
  }

  private void dropCipher() {
    if (cached != null) {
      cached.close();
      cached = null;
    }
  }

  private static DataKey ask(FileName name, Supplier<DataKey> source) {
    try {
      return Objects.requireNonNull(source.get(), "the key source returned null");
    } catch (ShieldException e) {
      // A damaged keyring must not pass for a damaged file, which someone might then discard.
      Reason reason =
          e.reason() == Reason.CLOSED || e.reason() == Reason.UNAVAILABLE ? e.reason() : Reason.KEY;
      throw new ShieldException(reason, "No key for " + name + ": " + e.getMessage(), e);
    } catch (RuntimeException e) {
      throw new ShieldException(Reason.KEY, "No key for " + name + ": " + Printable.of(e), e);
    }
  }

  private static final class Derived implements AutoCloseable {
    final byte[] headerKey;
    final byte[] contentKey;
    final Token token;

    Derived(DataKey dataKey, byte[] salt) {
      byte[] secret = new byte[DataKey.BYTES];
      dataKey.exposeSecret(secret);
      byte[] both = Sha256.hkdf(secret, salt, "shield 1 file", 2 * Aead.KEY_BYTES + Token.BYTES);
      headerKey = Arrays.copyOf(both, Aead.KEY_BYTES);
      contentKey = Arrays.copyOfRange(both, Aead.KEY_BYTES, 2 * Aead.KEY_BYTES);
      token = Token.read(ByteBuffer.wrap(both, 2 * Aead.KEY_BYTES, Token.BYTES));
      Arrays.fill(secret, (byte) 0);
      Arrays.fill(both, (byte) 0);
    }

    byte[] seal(Token inherited, Cipher cipher) {
      byte[] sealed = new byte[Token.BYTES + Aead.TAG_BYTES];
      try (Aead aead = new Aead(cipher, contentKey)) {
        aead.seal(tokenNonce(), new byte[0], inherited.expose(), 0, Token.BYTES, sealed, 0);
      }
      return sealed;
    }

    Token open(byte[] sealed, Cipher cipher, FileName name) {
      byte[] inherited = new byte[sealed.length];
      try (Aead aead = new Aead(cipher, contentKey)) {
        if (!aead.open(tokenNonce(), new byte[0], sealed, 0, Token.BYTES, inherited)) {
          throw new DamageException(name, 0, "its header has a token that fails authentication");
        }
      }
      return Token.read(ByteBuffer.wrap(inherited));
    }

    /** No chunk has this nonce. */
    private static byte[] tokenNonce() {
      byte[] nonce = new byte[Aead.NONCE_BYTES];
      Arrays.fill(nonce, (byte) 0xff);
      return nonce;
    }

    @Override
    public void close() {
      Arrays.fill(headerKey, (byte) 0);
      Arrays.fill(contentKey, (byte) 0);
    }
  }
}
