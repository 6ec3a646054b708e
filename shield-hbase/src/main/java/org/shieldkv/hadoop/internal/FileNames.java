package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.shieldkv.internal.text.Printable;

/** What a file's name says about it. Its folder has no bearing on its layout. */
public final class FileNames {
  /** A MOB file has 72 digits. Other lengths are users' files, named by their digests. */
  private static final String HFILE =
      "[0-9a-f]{32}(?:db|[0-9a-f]{40})?(?:_SeqId_\\d+_|_del|_[0-9a-f]{32})?";

  /** An HFile or MOB file, a half of one in a bulk load, or a reference; or one being uploaded. */
  private static final Pattern WRITE_ONCE =
      Pattern.compile(
          "(?:"
              + HFILE
              + "(?:\\.top|\\.bottom)?|(?:.*-)?"
              + HFILE
              + "\\.[0-9a-f]{32})(?:\\._COPYING_)?");

  /** HBase's own store files have two digits fewer. */
  private static final String TABLE_SUFFIX = "db";

  private static final Pattern TABLE =
      Pattern.compile("(?:.*-)?[0-9a-f]{32}" + TABLE_SUFFIX + "(?:\\..*)?");

  /** Where a region server moves or copies the files of a bulk load, before it renames them. */
  private static final Pattern STAGED =
      Pattern.compile(".*/staging/[^/]+__[^/]+__[^/]+/[^/]+/[^/]+");

  private FileNames() {}

  /** An encrypted file of a write-once name is always chunked, so its size gives its length. */
  public static boolean isWriteOnce(Path file) {
    return WRITE_ONCE.matcher(file.getName()).matches();
  }

  /** A name for a new file of the region store. */
  public static String newTable() {
    return UUID.randomUUID().toString().replace("-", "") + TABLE_SUFFIX;
  }

  /** Whether it is a file of the region store, or a link or a reference to one. */
  public static boolean isTable(Path file) {
    return TABLE.matcher(file.getName()).matches();
  }

  /** A bulk load would make a file of the region store pass for an HFile. */
  public static void requireLoadable(Path target) throws IOException {
    if (isTable(target) && STAGED.matcher(target.toUri().getPath()).matches()) {
      throw new IOException(
          Printable.of(target.getName())
              + " belongs to the region store, and cannot be bulk-loaded; clone a snapshot");
    }
  }
}
