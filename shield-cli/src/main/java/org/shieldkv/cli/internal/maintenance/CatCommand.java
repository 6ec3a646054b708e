package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Escapes;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "cat",
    description = {
      "Prints the decrypted content of any SHIELD file.",
      "It stops at the first damage. A terminal gets the bytes escaped."
    },
    footer = {"  shield cat db/LOG | grep -i error", "  shield cat db/000008.sst > plain.sst"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CatCommand extends Subcommand {
  private static final int BUFFER_BYTES = 64 << 10;

  @Parameters(paramLabel = "FILE", description = "The file.")
  private Path file;

  @Override
  protected void run() throws IOException {
    ShieldSettings settings = settings();
    try (KeySource keys = settings.openKeySource();
        InputStream content =
            new ContentOpener(settings.store(), keys, settings.readsPlaintext()).open(file)) {
      copy(content);
    }
  }

  private void copy(InputStream content) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    for (int count = 0; count >= 0; buffer.compact()) {
      count = content.read(buffer.array(), buffer.position(), buffer.remaining());
      buffer.position(buffer.position() + Math.max(0, count)).flip();
      if (console().isTerminal()) {
        console().print(Escapes.lines(buffer, count < 0));
      } else {
        console().write(buffer.array(), buffer.limit());
        buffer.position(buffer.limit());
      }
    }
  }
}
