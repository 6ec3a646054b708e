package org.shieldkv.hadoop;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.shieldkv.hadoop.internal.Mount;

/**
 * The file system under a {@link ShieldFs}. {@code FileContext} may make one of those for each call
 * and closes none, so all with the same user, authority and settings share one. It is not the one
 * that {@code FileSystem.get} returns, which programs close and which ignores later settings.
 */
final class SharedFileSystem extends FilterFileSystem {
  private record Identity(
      UserGroupInformation user, String authority, Map<String, String> values) {}

  /** Guards itself. {@code FileSystem.closeAllForUGI} and the end of the process close them. */
  private static final Map<Identity, FileSystem> OPEN = new HashMap<>();

  private SharedFileSystem(FileSystem open) {
    super(open);
  }

  static SharedFileSystem of(URI name, Configuration configuration) throws IOException {
    Identity identity =
        new Identity(
            UserGroupInformation.getCurrentUser(),
            Objects.toString(name.getAuthority(), configuration.get("fs.defaultFS", "")),
            configuration.getValByRegex("(?i)^shield\\."));
    synchronized (OPEN) {
      OPEN.values().removeIf(fs -> Mount.of(fs).isEmpty());
      FileSystem fs = OPEN.get(identity);
      if (fs == null) {
        fs = FileSystem.newInstance(name, configuration);
        OPEN.put(identity, fs);
      }
      return new SharedFileSystem(fs);
    }
  }

  /** What it wraps is initialised already. */
  @Override
  public void initialize(URI name, Configuration configuration) {}

  /** One context must not turn off the storage's checksums for the others. */
  @Override
  public void setVerifyChecksum(boolean verifies) {}

  @Override
  public String getCanonicalServiceName() {
    return fs.getCanonicalServiceName();
  }
}
