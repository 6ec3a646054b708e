package org.shieldkv.internal.format;

import java.util.Optional;
import org.shieldkv.Cipher;

/**
 * What a writer needs to know about the file that it creates.
 *
 * @param path names the file in messages; its last part, of 1 to 255 bytes, goes in the header
 * @param store 1 to 128 bytes of UTF-8
 * @param original the header of the file that this one will be an exact copy of, whose id it keeps
 * @param token the one that the file inherits, so that its pin still holds
 */
public record NewFile(
    String path,
    String store,
    Cipher cipher,
    Optional<FileHeader> original,
    Optional<Token> token,
    int version) {
  public NewFile(String path, String store, Cipher cipher) {
    this(path, store, cipher, Optional.empty());
  }

  public NewFile(String path, String store, Cipher cipher, Optional<FileHeader> original) {
    this(path, store, cipher, original, Optional.empty());
  }

  /** A copy keeps its version. Otherwise, version 2 is for the files of folders that have pins. */
  public NewFile(
      String path,
      String store,
      Cipher cipher,
      Optional<FileHeader> original,
      Optional<Token> token) {
    this(
        path,
        store,
        cipher,
        original,
        token,
        original
            .map(FileHeader::version)
            .orElse(token.isPresent() ? FileHeader.PINNED_VERSION : 1));
  }
}
