package org.shieldkv.server.internal.store;

import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.store.rocksdb.ProvingBackend;
import org.shieldkv.server.internal.store.rocksdb.RocksBackend;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.FolderAnchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.settings.IndexKind;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.keys.KeySource;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.shieldkv.server.internal.store.valuelog.index.SealedTree;
import org.shieldkv.server.internal.store.valuelog.index.TrustedTree;
import org.shieldkv.server.internal.store.valuelog.files.HadoopFolder;
import org.shieldkv.server.internal.store.valuelog.files.LocalFolder;
import org.shieldkv.server.internal.store.valuelog.files.LogFolder;
import org.shieldkv.server.internal.store.valuelog.files.StagedFolder;
import org.shieldkv.server.internal.store.valuelog.untrusted.BTreeStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.HBaseStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.UntrustedStore;
import org.shieldkv.server.internal.store.valuelog.untrusted.RocksStore;
import org.shieldkv.server.internal.store.valuelog.BackendParts;
import org.shieldkv.server.internal.store.valuelog.ValueLogBackend;
import org.slf4j.LoggerFactory;

/** Picks the back end that the settings name, and puts it together. */
public final class Backends {
  /** In {@code shield.server.dir}. */
  static final String FOLDER = "db";

  /** The default of {@code shield.anchor.name}. */
  static final String ANCHOR_NAME = "guarded";

  static final long DEFAULT_CACHE_BYTES = 256 << 20;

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

  /** Refuses settings that are missing, or that would have no effect. It touches no file. */
  public static void check(SettingValues values) {
    values.require(Setting.SERVER_DIR, "The store role");
    IndexKind kind = values.get(Setting.INDEX).orElse(null);
    SettingValues anchored = values.ofAnchor();
    if (kind == IndexKind.TRUSTED) {
      values.require(Setting.TRUSTED_DIR, "shield.server.index=trusted");
      refuse(anchored, "with shield.server.index=trusted", Setting.ANCHOR, Setting.PLAIN_LOGS);
    } else {
      anchored.require(Setting.ANCHOR, "The store role");
    }
    if (!hasProofs(values)) {
      refuse(values, "without shield.server.proofs=true", Setting.RETENTION, Setting.KEPT_DIGESTS);
    } else if (kind == null) {
      VerifiableWriter.requireAnchored(values.toSettings());
    } else {
      refuse(values, "with shield.server.index", Setting.PROOFS);
    }
    if (kind != IndexKind.HBASE) {
      refuse(values, "without shield.server.index=hbase", Setting.INDEX_TABLE);
    }
    if (kind == null) {
      refuse(values, "without shield.server.index", Setting.VALUES);
      return;
    }
    if (kind != IndexKind.TRUSTED) {
      refuse(values, "without shield.server.index=trusted", Setting.TRUSTED_DIR);
    }
    StorageLocations.settings().forEach(setting -> refuse(values, "with shield.server.index", setting));
    if (anchored.get(Setting.ANCHOR_PERIODIC).orElse(false)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "With shield.server.index the anchor counts each sync; remove shield.anchor.mode, and use no TPM");
    }
  }

  /** Creates the store if neither its folder nor the anchor knows of one. */
  public static Backend open(SettingValues values) {
    if (isSeparated(values)) {
      return ValueLogBackend.start(partsOf(values));
    }
    return hasProofs(values) ? new ProvingBackend(values) : new RocksBackend(values);
  }

  /** Whether {@code shield.server.dir} has been used for a store. */
  public static boolean exists(SettingValues values) {
    return Files.exists(folderOf(values));
  }

  /** Makes the files of a closed store, as they are, the ones that count. */
  public static void accept(SettingValues values, String reason) {
    if (isSeparated(values)) {
      AuditEvent event = AuditEvent.here(AuditEvent.Action.ACCEPT, reason, "");
      ValueLogBackend.accept(partsOf(values), event);
      return;
    }
    try (ShieldEnv shield = ShieldEnv.open(values.toSettings())) {
      shield.anchorOf(folderOf(values).toString()).named(anchorNameOf(values)).accept(reason);
    }
  }

  /** Reads every entry, and returns the number of records. */
  public static long verify(Backend backend) {
    count(backend, Backend.Space.STATE);
    return count(backend, Backend.Space.RECORDS);
  }

  static Path folderOf(SettingValues values) {
    return values.require(Setting.SERVER_DIR, "The store role").resolve(FOLDER);
  }

  static String anchorNameOf(SettingValues values) {
    return values.ofAnchor().get(Setting.ANCHOR_NAME).orElse(ANCHOR_NAME);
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

  private static boolean hasProofs(SettingValues values) {
    return values.get(Setting.PROOFS).orElse(false);
  }

  private static boolean isSeparated(SettingValues values) {
    check(values);
    boolean separated = values.get(Setting.INDEX).isPresent();
    if (Files.exists(folderOf(values).resolve(separated ? "CURRENT" : INDEX))) {
      throw new ShieldException(
          Reason.SETTINGS,
          separated
              ? "The store in shield.server.dir was made without shield.server.index; remove that, or name another folder"
              : "The store in shield.server.dir was made with shield.server.index; set that");
    }
    return separated;
  }

  private static BackendParts partsOf(SettingValues values) {
    long memoryBytes = values.get(Setting.STORE_CACHE_BYTES).orElse(DEFAULT_CACHE_BYTES);
    AnchorConfig freshness = AnchorConfig.of(values.toSettings());
    Optional<Path> trusted = freshness.trustedFolder().map(folder -> folder.resolve(ANCHOR_NAME));
    Deque<Closeable> opened = new ArrayDeque<>();
    try {
      KeySource keys = values.toSettings().openKeySource();
      opened.push(keys::close);
      Anchor anchor =
          trusted.isPresent()
              ? FolderAnchor.open(trusted.get().resolve("anchor"), values.serviceTimeout())
              : freshness.openAnchor().orElseThrow();
      opened.push(anchor::close);
      LogFolder folder = valuesOf(values);
      opened.push(folder);
      if (trusted.isPresent()) {
        folder = new StagedFolder(new LocalFolder(trusted.get().resolve("logs")), folder);
        opened.pop();
        opened.push(folder);
      }
      prepareIndexFolder(folderOf(values).resolve(INDEX));
      Index index =
          trusted.isPresent()
              ? new TrustedTree(
                  new BTreeStore(trusted.get().resolve("index.mv.db"), memoryBytes / 2))
              : new SealedTree(outsideOf(values), memoryBytes / 2, PAGE_BYTES);
      opened.clear();
      return new BackendParts(
          folder,
          index,
          anchor,
          new Slot(values.toSettings().store(), anchorNameOf(values)),
          trusted.isPresent() ? TRUSTED_ANCHOR_LAG : Duration.ZERO,
          keys,
          Math.min(memoryBytes / 4, MAX_MEMTABLE_BYTES),
          LOG_BYTES);
    } catch (IOException e) {
      throw LogFolder.failure(e);
    } finally {
      for (Closeable part : opened) {
        try {
          part.close();
        } catch (IOException e) {
          LoggerFactory.getLogger(Backends.class)
              .warn("A lock was not given up: {}", IoErrors.describe(e));
        }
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

  private static LogFolder valuesOf(SettingValues values) throws IOException {
    String location = values.get(Setting.VALUES).orElse(null);
    if (location == null) {
      return new LocalFolder(folderOf(values), folderOf(values).resolve("values"));
    }
    Optional<Path> local = StorageLocations.localPathOf(location);
    return local.isPresent()
        ? new LocalFolder(local.get())
        : new HadoopFolder(values.toSettings(), location);
  }

  private static UntrustedStore outsideOf(SettingValues values) {
    Path folder = folderOf(values).resolve(INDEX);
    IndexKind kind = values.get(Setting.INDEX).orElseThrow();
    if (kind != IndexKind.HBASE) {
      return kind == IndexKind.ROCKSDB
          ? new RocksStore(folder)
          : new BTreeStore(folder.resolve(PAGES), OUTSIDE_CACHE_BYTES);
    }
    try {
      return HBaseStore.open(values, folder.resolve("table"));
    } catch (NoClassDefFoundError e) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "shield.server.index=hbase needs org.apache.hbase:hbase-client on the class path; add that dependency",
          e);
    }
  }

  private static void refuse(SettingValues values, String when, Setting<?>... settings) {
    for (Setting<?> setting : settings) {
      if (values.get(setting).isPresent()) {
        throw new ShieldException(
            Reason.SETTINGS, setting + " has no effect " + when + "; remove it");
      }
    }
  }
}
