package org.shieldkv.rocksdb.internal.storage;

import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** Says which volume holds a path: a remote one if it starts with a scheme, as for RocksDB. */
public record Volumes(Supplier<RemoteStorage> remote) {
  public static final Volumes LOCAL =
      new Volumes(
          () -> {
            throw new ShieldException(Reason.UNSUPPORTED, "This works on local folders only");
          });

  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");

  public static boolean isRemote(Path path) {
    return SCHEME.matcher(path.toString()).lookingAt();
  }

  public Volume of(Path path) {
    return isRemote(path) ? new RemoteVolume(remote.get()) : new LocalVolume();
  }
}
