package org.shieldkv.hadoop.internal;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.shieldkv.hadoop.internal.pins.ExpectedPins;
import org.shieldkv.hadoop.internal.pins.Inspector;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.internal.format.Token;

/** Opens files for the lists. */
record ShieldFileInspector(Mount mount) implements Inspector {
  @Override
  public Pin inspect(Path file, ExpectedPins expected) throws IOException {
    // Asked first, since a file that was open may be closed and whole by the time that it is read.
    boolean isOpen = !expected.isPinned() && mount.isBeingWritten(file);
    Pin unfinished = new Pin(Pin.Kind.NEW_FILE, Token.random(), 0);
    if (isOpen && FileNames.isWriteOnce(file)) {
      return unfinished;
    }
    try (FileContent content =
        FileContent.of(StoredFile.open(mount.storage(), file), mount, false, expected)) {
      return isOpen && content.header == null ? unfinished : content.pin();
    }
  }
}
