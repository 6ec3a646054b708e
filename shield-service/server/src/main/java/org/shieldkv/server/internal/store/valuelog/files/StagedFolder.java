package org.shieldkv.server.internal.store.valuelog.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * Files start on a trusted volume, and move to untrusted storage when they are settled. So the log
 * that recovery replays cannot be cut. It owns both folders.
 */
public record StagedFolder(LogFolder trusted, LogFolder untrusted) implements LogFolder {
  private static final int COPY_BYTES = 1 << 20;

  @Override
  public List<String> list() throws IOException {
    return Stream.concat(trusted.list().stream(), untrusted.list().stream()).toList();
  }

  @Override
  public RemoteStorage.Reader open(String name) throws IOException {
    try {
      return trusted.open(name);
    } catch (FileNotFoundException settled) {
      return untrusted.open(name);
    }
  }

  @Override
  public RemoteStorage.Writer create(String name) throws IOException {
    return trusted.create(name);
  }

  @Override
  public void delete(String name) throws IOException {
    trusted.delete(name);
    untrusted.delete(name);
  }

  @Override
  public List<String> unsettled() throws IOException {
    return trusted.list();
  }

  @Override
  public void settle(String name) throws IOException {
    try (RemoteStorage.Reader from = trusted.open(name);
        RemoteStorage.Writer to = untrusted.create(name)) {
      ByteBuffer buffer = ByteBuffer.allocate(COPY_BYTES);
      for (long at = 0; from.read(at, buffer.clear()) > 0; at += buffer.limit()) {
        to.append(buffer.flip());
      }
      to.sync();
    }
    trusted.delete(name);
  }

  @Override
  public void close() throws IOException {
    try (trusted) {
      untrusted.close();
    }
  }
}
