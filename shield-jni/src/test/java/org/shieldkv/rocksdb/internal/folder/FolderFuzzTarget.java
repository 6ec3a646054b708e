package org.shieldkv.rocksdb.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes as a manifest, as one record of it, and as an options file. */
public final class FolderFuzzTarget {
  private static final Path FOLDER = Fuzzer.scratch("");
  private static final ContentOpener PLAINTEXT =
      new ContentOpener(
          "default", ShieldSettings.builder().key(new byte[32]).build().openKeySource(), true);

  private FolderFuzzTarget() {}

  public static void fuzzerInitialize() throws IOException {
    Files.writeString(FOLDER.resolve("CURRENT"), "MANIFEST-000001\n");
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Files.write(FOLDER.resolve("MANIFEST-000001"), input);
    Files.write(FOLDER.resolve("OPTIONS-000002"), input);
    try {
      assertThat(SavedOptions.of(FOLDER, PLAINTEXT)).isPresent();
      assertThat(Manifest.of(Folders.local(Location.of(FOLDER)), PLAINTEXT).families())
          .doesNotContainNull();
    } catch (ShieldException refusal) {
      assertThat(refusal.getMessage()).containsPattern("MANIFEST|OPTIONS");
    }
    try {
      assertThat(new VersionEdit(ByteBuffer.wrap(input)).newTables)
          .hasSizeLessThan(input.length + 1);
    } catch (IllegalArgumentException | BufferUnderflowException malformed) {
      // Manifest reports these, and only these, as damage.
    }
  }
}
