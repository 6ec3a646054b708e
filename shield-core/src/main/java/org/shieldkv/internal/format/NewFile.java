package org.shieldkv.internal.format;

import org.shieldkv.Cipher;

/**
 * What a writer needs to know about the file that it creates.
 *
 * @param path names the file in messages; its last part, of 1 to 255 bytes, goes in the header
 * @param store 1 to 128 bytes of UTF-8
 */
public record NewFile(String path, String store, Cipher cipher) {}
