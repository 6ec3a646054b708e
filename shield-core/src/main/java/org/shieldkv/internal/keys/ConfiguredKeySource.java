package org.shieldkv.internal.keys;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.keys.Keyring;

/** The sources that settings name, as one: one of them issues, and each resolves its own ids. */
public final class ConfiguredKeySource implements KeySource {
  private final @Nullable Keyring keyring;
  private final @Nullable InstanceKey instanceKey;
  private final @Nullable KeySource application;
  private final KeySource issuer;
  private final Set<String> revoked;
  private volatile boolean closed;

  private ConfiguredKeySource(
      SettingValues values, @Nullable Keyring keyring, @Nullable InstanceKey instanceKey) {
    this.keyring = keyring;
    this.instanceKey = instanceKey;
    this.application = values.get(Setting.KEY_SOURCE).orElse(null);
    this.revoked = values.revoked();
    this.issuer = chooseIssuer(values.get(Setting.ISSUER).orElse(null));
  }

  public static ConfiguredKeySource open(ShieldSettings settings) {
    SettingValues values = SettingValues.of(settings);
    InstanceKey instanceKey = null;
    Keyring keyring = null;
    try {
      instanceKey =
          values
              .get(Setting.KEY)
              .map(Secret::read)
              .or(() -> values.instanceKey().map(InstanceKeyEncoding::read))
              .map(InstanceKey::new)
              .orElse(null);
      keyring = settings.keyring().isPresent() ? Keyring.open(settings) : null;
      return new ConfiguredKeySource(values, keyring, instanceKey);
    } catch (RuntimeException e) {
      close(keyring, instanceKey);
      throw e;
    }
  }

  /** The keyring among these sources. It is closed with them. */
  public Optional<Keyring> keyring() {
    return Optional.ofNullable(keyring);
  }

  @Override
  public DataKey issue(String store) {
    requireOpen();
    return issuer.issue(store);
  }

  @Override
  public DataKey resolve(String store, KeyId id) {
    requireOpen();
    Fingerprints.refuseRevoked(id, revoked, Setting.REVOKED);
    return resolverOf(KeyOrigin.of(id)).resolve(store, id);
  }

  @Override
  public void close() {
    closed = true;
    close(keyring, instanceKey);
  }

  private static void close(@Nullable Keyring keyring, @Nullable InstanceKey instanceKey) {
    if (keyring != null) {
      keyring.close();
    }
    if (instanceKey != null) {
      instanceKey.close();
    }
  }

  private KeySource chooseIssuer(@Nullable Issuer named) {
    if (named == Issuer.KEYRING) {
      return require(keyring, "shield.key.source is keyring, but shield.keyring is not set");
    }
    if (named == Issuer.KEY) {
      return require(
          instanceKey,
          "shield.key.source is key, but neither shield.key.file nor shield.key.env is set");
    }
    return require(
        application != null ? application : keyring != null ? keyring : instanceKey,
        "No key source is set; set shield.keyring and shield.passphrase.file, or shield.key.file");
  }

  private static KeySource require(@Nullable KeySource source, String otherwise) {
    return Optional.ofNullable(source)
        .orElseThrow(() -> new ShieldException(Reason.SETTINGS, otherwise));
  }

  /** The source that issued an id or, failing that, the one that can best say what is wrong. */
  private KeySource resolverOf(KeyOrigin origin) {
    if (keyring != null
        && origin.type() == KeyOrigin.KEYRING
        && (application == null || origin.instance().equals(keyring.id()))) {
      return keyring;
    }
    if (instanceKey != null
        && origin.type() == KeyOrigin.INSTANCE_KEY
        && (application == null || origin.instance().equals(instanceKey.id()))) {
      return instanceKey;
    }
    return application != null ? application : issuer;
  }

  private void requireOpen() {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "The key source was used after it was closed");
    }
  }
}
