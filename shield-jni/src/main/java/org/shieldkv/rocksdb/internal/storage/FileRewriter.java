package org.shieldkv.rocksdb.internal.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.shieldkv.Cipher;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.ChunkedWriter;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.LogWriter;
import org.shieldkv.internal.format.NewFile;
import org.shieldkv.internal.format.PositionedInput;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Token;
import org.shieldkv.rocksdb.internal.storage.ContentCopier.Summary;

/**
 * Replaces a file that nobody writes by one with the same content under a fresh key.
 *
 * <p>Damage fails the rewrite. A log keeps its metadata, and is sealed or said to be synced only if
 * it was before: readers draw conclusions about other files from both. Any file keeps its id and
 * its token, so anchors and pins do not notice.
 *
 * @param contents reads the old file, and has the store and the keys of the new one
 * @param keepsTime whether new files get, within seconds, the modification times of the old
 */
public record FileRewriter(ContentOpener contents, Cipher cipher, boolean keepsTime) {
  /**
   * Rewrites {@code file}, which lies in or below the folder {@code given}, in {@code layout}.
   *
   * @param token what the file gets if it is plaintext; without one, it is written in format 1
   * @param progress is told the position in the old file, and may throw to leave that in place
   */
  public Volume.Replacement rewrite(
      Path given, Path file, Layout layout, Optional<Token> token, LongConsumer progress)
      throws IOException {
    Volume.Rewrite rewrite =
        new Volume.Rewrite() {
          private String digest = "";

          @Override
          public void write(PositionedInput old, BufferedOutput target) throws IOException {
            digest = copy(new ObservedInput(old, progress), file, layout, token, target).digest();
            target.flush();
            progress.accept(Long.MAX_VALUE);
          }

          @Override
          public void check(PositionedInput written) throws IOException {
            requireSame(digest, written, file);
            progress.accept(Long.MAX_VALUE);
          }
        };
    return contents.volumes().of(file).replace(given, file, keepsTime, rewrite);
  }

  private Summary copy(
      PositionedInput input, Path file, Layout layout, Optional<Token> token, BufferedOutput output)
      throws IOException {
    // The id and the token must be those of the very header under which the content is then read.
    PositionedInput source = new FixedHeader(input);
    Optional<FileHeader> header = Classification.of(source, file.toString()).header();
    Optional<Token> newToken = header.isPresent() ? tokenOf(source, file) : token;
    NewFile newFile = new NewFile(file.toString(), contents.store(), cipher, header, newToken);

    if (layout == Layout.CHUNKED) {
      try (ChunkedWriter writer = ChunkedWriter.create(output, newFile, contents.keys())) {
        Summary read = ContentCopier.copy(source, file, contents, writer::append, metadata -> {});
        writer.finish();
        return read;
      }
    }
    try (LogWriter writer = LogWriter.create(output, newFile, contents.keys())) {
      Summary read =
          ContentCopier.copy(source, file, contents, writer::append, writer::appendMetadata);
      if (read.sealed() && read.claimsSync()) {
        writer.finish();
      } else if (read.sealed()) {
        writer.sealWithoutSync();
      } else if (read.claimsSync()) {
        writer.syncAndMark();
      }

      return read;
    }
  }

  private Optional<Token> tokenOf(PositionedInput source, Path file) throws IOException {
    try (ShieldFile old =
        ShieldFile.open(source, file.toString(), contents.store(), contents.keys())) {
      return old.token();
    }
  }

  /** This also proves that the new key resolves, before the only other copy is given up. */
  private void requireSame(String digest, PositionedInput written, Path file) throws IOException {
    ContentOpener encrypted = new ContentOpener(contents.store(), contents.keys(), false);
    try {
      Summary found =
          ContentCopier.copy(written, file, encrypted, (bytes, from, length) -> {}, metadata -> {});
      if (!found.digest().equals(digest)) {
        throw new ShieldException(Reason.DAMAGED, "its content differs");
      }
    } catch (ShieldException e) {
      throw new IOException(
          "The new copy of %s does not read back (%s), so the old one stays; check the key source and the disk"
              .formatted(file, e.reason().name().toLowerCase(Locale.ROOT)),
          e);
    }
  }
}
