package org.shieldkv.client.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.Stamp;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;

/** The newest stamp that any process of this user has seen from one store. */
public final class SeenFile {
  private static final String HEADER = "shield seen 1";
  private static final Pattern FORM =
      Pattern.compile(HEADER + " (\\p{XDigit}{32}) (\\d{1,18}) (\\d{1,18})\\s*");
  private static final int MAX_BYTES = 1024;

  /** A process has one lock on a file, whichever thread took it. */
  private static final Object IN_PROCESS = new Object();

  private final Path file;
  private final String store;

  SeenFile(ShieldSettings settings, String authority) {
    this.store = settings.store();
    Path folder = StoreClientConfig.seenFolderIn(settings);
    String name =
        HexFormat.of().formatHex(Sha256.digest((authority + "\n" + store).getBytes(UTF_8)), 0, 16);
    this.file = folder.resolve(name + ".seen");
  }

  /** Lets clients accept whatever they meet next. Those that are open remember until closed. */
  public static void forget(ShieldSettings settings) {

    try (Connection connection = new Connection(settings)) {
      Files.deleteIfExists(new SeenFile(settings, connection.authority()).file);
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, "The store cannot be forgotten: " + IoErrors.describe(e), e);
    }
  }

  Stamp read() {
    Stamp.Builder stamp = Stamp.newBuilder().setStore(store);
    try {
      Matcher parts = FORM.matcher(new String(SmallFiles.read(file, MAX_BYTES), US_ASCII));
      if (!parts.matches()) {
        throw new ShieldException(
            Reason.DAMAGED,
            Printable.of(file)
                + " is damaged, or of a newer SHIELD; 'shield store forget' removes it");
      }
      return stamp
          .setInstance(ByteString.fromHex(parts.group(1)))
          .setVersion(Long.parseLong(parts.group(2)))
          .setLabelVersion(Long.parseLong(parts.group(3)))
          .build();
    } catch (NoSuchFileException e) {
      return stamp.build();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Returns what the file holds afterwards, which is newer if another process has seen more. */
  Stamp advance(Stamp stamp) {
    synchronized (IN_PROCESS) {
      try {
        PrivateFiles.createFolders(PrivateFiles.folderOf(file));
        try (FileChannel lock =
            FileChannel.open(
                file.resolveSibling("lock"),
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PrivateFiles.OWNER_ONLY)) {
          lock.lock();
          Stamp stored = read();
          if (stored.getInstance().equals(stamp.getInstance())
              && stored.getVersion() >= stamp.getVersion()) {
            return stored;
          }
          Stamps.requireNotBehind(stamp, stored);
          String line =
              "%s %s %s %s\n"
                  .formatted(
                      HEADER,
                      HexFormat.of().formatHex(stamp.getInstance().toByteArray()),
                      stamp.getVersion(),
                      stamp.getLabelVersion());
          PrivateFiles.replace(file, line.getBytes(US_ASCII), true);
          return stamp;
        }
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  private static ShieldException failure(IOException e) {
    return new ShieldException(
        Reason.IO,
        "The server's version cannot be remembered (%s); set shield.enclave.seen to a folder that this user can write to"
            .formatted(IoErrors.describe(e)),
        e);
  }
}
