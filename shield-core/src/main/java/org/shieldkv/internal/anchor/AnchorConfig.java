package org.shieldkv.internal.anchor;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.AnchorLocation;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.settings.OptionalModules;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.zookeeper.ZooKeeperConfig;

/** The settings of rollback protection, checked against each other and the rest. */
public final class AnchorConfig {
  private final SettingValues values;

  private AnchorConfig(SettingValues values) {
    this.values = values;
  }

  /** A setting that would have no effect is refused, since it was meant to protect something. */
  public static AnchorConfig of(ShieldSettings settings) {
    AnchorConfig anchorConfig = new AnchorConfig(SettingValues.of(settings).ofAnchor());
    anchorConfig.check();
    return anchorConfig;
  }

  /** Without the checks of {@link #of}. */
  public static Optional<AnchorLocation> locationIn(ShieldSettings settings) {
    return SettingValues.of(settings).get(Setting.ANCHOR);
  }

  /** Whether there is an anchor or a trusted volume. */
  public boolean isOn() {
    return location().isPresent() || trustedFolder().isPresent();
  }

  /** Whether a write that was synced can never be rolled back unnoticed. */
  public boolean isStrict() {
    return isOn() && !isPeriodic();
  }

  Optional<AnchorLocation> location() {
    return values.get(Setting.ANCHOR);
  }

  public Optional<Path> trustedFolder() {
    return values.get(Setting.TRUSTED_DIR);
  }

  public boolean writesPlainLogs() {
    return values.get(Setting.PLAIN_LOGS).orElse(false);
  }

  /** Zero in the strict mode. */
  public Duration window() {
    return isPeriodic()
        ? values.get(Setting.ANCHOR_WINDOW).orElse(Duration.ofSeconds(usesTpm() ? 60 : 1))
        : Duration.ZERO;
  }

  /** The name of a database's record, or an empty one that stands for its path. */
  public String nameOf(Optional<String> given) {
    Optional<String> name = given.map(CanonicalNames::anchor).or(this::defaultName);
    require(
        name.isPresent(),
        "A shared anchor needs a name for each database; pass it to applyTo or with --anchor-name, or set shield.anchor.name");
    return name.orElseThrow();
  }

  /** The same for a database that is given no name. A shared anchor has none unless one is set. */
  public Optional<String> defaultName() {
    boolean isShared = location().filter(AnchorLocation::isShared).isPresent();
    return values.get(Setting.ANCHOR_NAME).or(() -> isShared ? Optional.empty() : Optional.of(""));
  }

  /** Makes no call to the anchor yet. */
  public Optional<Anchor> openAnchor() {
    return location().map(this::open);
  }

  private Anchor open(AnchorLocation location) {
    String setting = "shield.anchor=" + location;
    if (location instanceof AnchorLocation.InFolder in) {
      return FolderAnchor.open(in.folder(), values.serviceTimeout());
    }
    if (location instanceof AnchorLocation.UnderTpm under) {
      return TpmAnchor.open(under.folder(), TpmConfig.of(values));
    }
    if (location instanceof AnchorLocation.InZooKeeper in) {
      try {
        return ZooKeeperAnchor.connect(
            ZooKeeperConfig.of(in.path(), values, Setting.ANCHOR_PASSWORD_FILE));
      } catch (NoClassDefFoundError e) {
        throw OptionalModules.missing(setting, "org.apache.curator:curator-framework", e);
      }
    }
    return OptionalModules.fromClient(Anchor.Provider.class, setting).connect(values.toSettings());
  }

  private void check() {
    boolean anchored = location().isPresent();
    boolean trusted = trustedFolder().isPresent();
    AnchorLocation location = location().orElse(null);
    needs(Setting.ANCHOR_NAME, anchored, "shield.anchor");
    needs(Setting.ANCHOR_PERIODIC, anchored, "shield.anchor");
    needs(Setting.ANCHOR_WINDOW, isPeriodic(), "shield.anchor.mode=periodic");
    needs(
        Setting.ANCHOR_PASSWORD_FILE,
        usesTpm() || location instanceof AnchorLocation.InZooKeeper,
        "an anchor in ZooKeeper or under a TPM");
    needs(Setting.TPM_DEVICE, usesTpm(), "shield.anchor=tpm:///DIR");
    needs(Setting.TPM_INDEX, usesTpm(), "shield.anchor=tpm:///DIR");
    needs(Setting.PLAIN_LOGS, trusted, "shield.trusted.dir");
    for (Setting<String> placed : List.of(Setting.STORAGE_LOGS, Setting.STORAGE_MANIFEST)) {
      require(
          !trusted || values.get(placed).isEmpty(),
          "shield.trusted.dir takes logs and manifests; remove " + placed);
    }
    require(
        !(location instanceof AnchorLocation.InService) || values.get(Setting.SERVICE).isPresent(),
        "shield.anchor=service needs shield.service; set it");
    require(
        !usesTpm() || isPeriodic(),
        "A TPM is too slow, and wears too fast, to count each write; set shield.anchor.mode=periodic");
    require(
        !anchored || !writesPlainLogs(),
        "An anchor cannot vouch for unencrypted logs; remove shield.anchor or shield.trusted.logs");
    require(
        !anchored || !values.get(Setting.SALVAGE).orElse(false),
        "An anchor refuses what salvage gives up; salvage without shield.anchor, and then run 'shield anchor accept'");
    require(
        !isOn() || !values.get(Setting.READS_PLAINTEXT).orElse(false),
        "Unencrypted files cannot be kept fresh; finish with shield.plaintext=read before you set"
            + " shield.anchor or shield.trusted.dir, and then run 'shield anchor accept'");
  }

  private boolean isPeriodic() {
    return values.get(Setting.ANCHOR_PERIODIC).orElse(false);
  }

  private boolean usesTpm() {
    return location().orElse(null) instanceof AnchorLocation.UnderTpm;
  }

  private void needs(Setting<?> setting, boolean met, String what) {
    require(
        met || values.get(setting).isEmpty(),
        setting + " has no effect without " + what + "; set that, or remove it");
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new ShieldException(Reason.SETTINGS, message);
    }
  }
}
