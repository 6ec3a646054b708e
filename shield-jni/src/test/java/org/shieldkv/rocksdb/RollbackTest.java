package org.shieldkv.rocksdb;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.shieldkv.ShieldSettings;

class RollbackTest extends RollbackContract {
  @Override
  ShieldSettings.Builder storage() {
    return SETTINGS.toBuilder();
  }

  @Override
  FileSystem disk() throws IOException {
    // FileSystem.getLocal would look for a user, which fails on newer JDKs.
    FileSystem local = new RawLocalFileSystem();
    local.initialize(local.getUri(), new Configuration(false));
    return local;
  }

  @Override
  String where(String name) {
    return path(name);
  }
}
