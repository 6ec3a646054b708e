package org.shieldkv.server.internal.store;

import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.FolderAnchor;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.settings.IndexKind;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.backend.BackendConfig;
import org.shieldkv.server.internal.store.rocksdb.ProvingBackend;
import org.shieldkv.server.internal.store.rocksdb.RocksBackend;
import org.shieldkv.server.internal.store.valuelog.BackendParts;
import org.shieldkv.server.internal.store.valuelog.ValueLogBackend;
import org.shieldkv.server.internal.store.valuelog.files.HadoopFolder;
import org.shieldkv.server.internal.store.valuelog.files.LocalFolder;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.files.StagedFolder;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.shieldkv.server.internal.store.valuelog.index.SealedTree;
import org.shieldkv.server.internal.store.valuelog.index.TrustedTree;
import org.shieldkv.server.internal.store.valuelog.untrusted.BTreeStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.HBaseStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.RocksStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;
import org.slf4j.LoggerFactory;

/** Picks the back end that the settings name, and puts it together. */
public final class Backends {
  /** It exists with any index, and so tells the two back ends apart. */
  private static final String INDEX = "index";

  private static final String PAGES = "pages.mv.db";

  private static final int LOG_BYTES = 64 << 20;
  private static final int PAGE_BYTES = 2048;

  /** A checkpoint lists the pages that its merge has replaced, and must stay small. */
  private static final int MAX_MEMTABLE_BYTES = 256 << 20;

  /** An outside store gets little, since the pages that matter are cached in plaintext. */
  private static final int OUTSIDE_CACHE_BYTES = 8 << 20;

  private static final Duration TRUSTED_ANCHOR_LAG = Duration.ofSeconds(1);
  private static final int VERIFIED_AT_ONCE = 1000;

  private Backends() {}

  /** Creates the store if neither its folder nor the anchor knows of one. */
  public static Backend open(ShieldSettings settings) {
    BackendConfig config = BackendConfig.of(settings);
    if (hasValueLogs(config)) {
      return ValueLogBackend.start(partsOf(settings, config));
    }
    return config.hasProofs()
        ? new ProvingBackend(settings, config)
        : new RocksBackend(settings, config);
  }

  /** With {@code shield.server.sealed}, the store's only key source is the root key there. */
  public static ShieldSettings withRootKey(ShieldSettings settings) {
    return SealedConfig.of(settings)
        .map(SealedFolder::new)
        .map(SealedFolder::keyedSettings)
        .orElse(settings);
  }

  /** Whether {@code shield.server.dir} has been used for a store. */
  public static boolean exists(ShieldSettings settings) {
    return Files.exists(BackendConfig.folderIn(settings));
  }

  /** Makes the files of a closed store, as they are, the ones that count. */
  public static void accept(ShieldSettings settings, String reason) {
    BackendConfig config = BackendConfig.of(settings);
    if (hasValueLogs(config)) {
      AuditEvent event = AuditEvent.here(AuditEvent.Action.ACCEPT, reason, "");
      ValueLogBackend.accept(partsOf(settings, config), event);
      return;
    }
    try (ShieldEnv shield = ShieldEnv.open(settings)) {
      shield.anchorOf(config.folder().toString()).named(config.anchorName()).accept(reason);
    }
  }

  /** Reads every entry, and returns the number of records. */
  public static long verify(Backend backend) {
    count(backend, Backend.Space.STATE);
    return count(backend, Backend.Space.RECORDS);
  }

  /** In pieces, since a scan holds up checkpoints. */
  private static long count(Backend backend, Backend.Space space) {
    long count = 0;
    List<byte[]> keys = new ArrayList<>();
    for (byte[] from = {}; ; keys.clear()) {
      backend.scan(
          space,
          from,
          new byte[0],
          (key, value) -> keys.add(key) && keys.size() <= VERIFIED_AT_ONCE);
      if (keys.size() <= VERIFIED_AT_ONCE) {
        return count + keys.size();
      }
      count += VERIFIED_AT_ONCE;
      from = keys.get(VERIFIED_AT_ONCE);
    }
  }

  private static boolean hasValueLogs(BackendConfig config) {
    boolean hasIndex = config.index().isPresent();
    if (Files.exists(config.folder().resolve(hasIndex ? "CURRENT" : INDEX))) {
      throw new ShieldException(
          Reason.SETTINGS,
          hasIndex
              ? "The store in shield.server.dir was made without shield.server.index; remove that, or name another folder"
              : "The store in shield.server.dir was made with shield.server.index; set that");
    }
    return hasIndex;
  }

  private static BackendParts partsOf(ShieldSettings settings, BackendConfig config) {
    long memoryBytes = config.cacheBytes();
    AnchorConfig anchorConfig = AnchorConfig.of(settings);
    Optional<Path> trusted =
        anchorConfig
            .trustedFolder()
            .map(folder -> folder.resolve(BackendConfig.DEFAULT_ANCHOR_NAME));
    Closer opened = Closer.create();
    try {
      KeySource keys = settings.openKeySource();
      opened.register(keys::close);
      Anchor anchor =
          trusted.isPresent()
              ? FolderAnchor.open(trusted.get().resolve("anchor"), config.timeout())
              : anchorConfig.openAnchor().orElseThrow();
      opened.register(anchor::close);
      LogFolder folder = opened.register(valuesOf(settings, config));
      if (trusted.isPresent()) {
        LogFolder newest = opened.register(new LocalFolder(trusted.get().resolve("logs")));
        folder = new StagedFolder(newest, folder);
      }
      prepareIndexFolder(config.folder().resolve(INDEX));
      Index index =
          trusted.isPresent()
              ? new TrustedTree(
                  new BTreeStore(trusted.get().resolve("index.mv.db"), memoryBytes / 2))
              : new SealedTree(outsideOf(settings, config), memoryBytes / 2, PAGE_BYTES);
      // The parts own all of it from here on.
      opened = Closer.create();
      return new BackendParts(
          folder,
          index,
          anchor,
          new Slot(settings.store(), config.anchorName()),
          trusted.isPresent() ? TRUSTED_ANCHOR_LAG : Duration.ZERO,
          keys,
          Math.min(memoryBytes / 4, MAX_MEMTABLE_BYTES),
          LOG_BYTES);
    } catch (IOException e) {
      throw LogFolder.failure(e);
    } finally {
      try {
        opened.close();
      } catch (IOException e) {
        LoggerFactory.getLogger(Backends.class)
            .warn("A lock was not given up: {}", IoErrors.describe(e));
      }
    }
  }

  /** Stock RocksDB and MVStore write there, and would follow any link that they find. */
  private static void prepareIndexFolder(Path folder) throws IOException {
    StorageFolder.requireNoLink(folder);
    PrivateFiles.createFolders(folder);
    for (Path file : PrivateFiles.list(folder)) {
      StorageFolder.requireNoLink(file);
    }
    StorageFolder.requireSoleName(folder.resolve(PAGES));
  }

  private static LogFolder valuesOf(ShieldSettings settings, BackendConfig config)
      throws IOException {
    String location = config.valueLogs().orElse(null);
    if (location == null) {
      return new LocalFolder(config.folder(), config.folder().resolve("values"));
    }
    Optional<Path> local = StorageLocations.localPathOf(location);
    return local.isPresent() ? new LocalFolder(local.get()) : new HadoopFolder(settings, location);
  }

  private static UntrustedStore outsideOf(ShieldSettings settings, BackendConfig config) {
    Path folder = config.folder().resolve(INDEX);
    IndexKind kind = config.index().orElseThrow();
    if (kind != IndexKind.HBASE) {
      return kind == IndexKind.ROCKSDB
          ? new RocksStore(folder)
          : new BTreeStore(folder.resolve(PAGES), OUTSIDE_CACHE_BYTES);
    }
    try {
      return HBaseStore.open(settings, config.indexTable(), folder.resolve("table"));
    } catch (NoClassDefFoundError e) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "shield.server.index=hbase needs org.apache.hbase:hbase-client on the class path; add that dependency",
          e);
    }
  }
}
