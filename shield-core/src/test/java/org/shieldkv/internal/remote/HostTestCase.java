package org.shieldkv.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.cache.KeyCache;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keys.KeyBytes;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/** Processes of one host, as key sources over one {@link FakeService}. */
abstract class HostTestCase {
  static final String STORE = "store";

  @TempDir Path cache;

  final FakeService service = new FakeService();
  final ShieldSettings.Builder settings = ShieldSettings.builder();

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  final void useCache() {
    settings.cacheDir(cache).cachePassphrase("correct horse".toCharArray());
  }

  final RemoteKeySource start() {

    KeyCache disk = KeyCache.open(settings.build(), Argon2Cost.FOR_TESTS).orElse(null);
    if (disk != null) {
      opened.push(disk);
    }
    RemoteKeySource source =
        new RemoteKeySource(
            KeyOrigin.SERVICE,
            service,
            disk,
            RemoteKeysConfig.of(settings.build()),
            () -> service.now);
    opened.push(source);
    return source;
  }

  final KeyId issue(RemoteKeySource source) {
    try (DataKey key = source.issue(STORE)) {
      requireGenuine(key);
      return key.id();
    }
  }

  final void resolve(RemoteKeySource source, KeyId id) {
    try (DataKey key = source.resolve(STORE, id)) {
      assertThat(key.id()).isEqualTo(id);
      requireGenuine(key);
    }
  }

  /** The files in the folders whose names start with {@code shelf}. */
  final List<Path> files(String shelf) throws IOException {
    try (Stream<Path> all = Files.walk(cache)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> file.getParent().getFileName().toString().startsWith(shelf))
          .toList();
    }
  }

  final Path fileOf(String shelf, KeyId id) throws IOException {
    return files(shelf).stream()
        .filter(file -> file.toString().endsWith(id.fingerprint()))
        .findFirst()
        .orElseThrow();
  }

  private void requireGenuine(DataKey key) {
    synchronized (service) {
      assertThat(KeyBytes.<byte[]>use(key, byte[]::clone)).isEqualTo(service.secrets.get(key.id()));
    }
  }
}
