package org.shieldkv.server.internal.keys;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.keys.KeySource;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.enforcement.PolicyStorage;
import org.shieldkv.server.internal.role.PolicyStateCodec;
import org.shieldkv.server.internal.sealing.SealedBytes;
import org.shieldkv.server.internal.stored.CachedPolicies;

/** The policies of a key service, in a file that the server's own key source seals. */
final class PolicyCache implements PolicyStorage {
  private static final int FORMAT = 1;
  private static final int MAX_BYTES = 4 * Json.MAX_BYTES;

  private final Path file;
  private final SealedBytes sealing;
  private CachedPolicies cached;

  PolicyCache(Path file, KeySource keys) {
    this.file = file;
    this.sealing = new SealedBytes(keys, "shield-policies", "policies");
    this.cached = load();
  }

  @Override
  public Optional<Confirmation> confirmation() {
    return cached.hasStanding()
        ? Optional.of(PolicyStateCodec.of(cached.getStanding()))
        : Optional.empty();
  }

  @Override
  public byte[] bundle() {
    return cached.getBundle().toByteArray();
  }

  @Override
  public void keep(Confirmation confirmation, byte[] bundle) {
    CachedPolicies next =
        CachedPolicies.newBuilder()
            .setFormat(FORMAT)
            .setStanding(PolicyStateCodec.toStored(confirmation))
            .setBundle(ByteString.copyFrom(bundle))
            .build();
    try {
      PrivateFiles.replace(file, sealing.seal(next.toByteArray()).toByteArray(), true);
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, "The policy cache cannot be written: " + IoErrors.describe(e), e);
    }
    cached = next;
  }

  @Override
  public void keep(Confirmation confirmation) {
    keep(confirmation, bundle());
  }

  private CachedPolicies load() {
    String what = "The policy cache " + Printable.of(file);
    CachedPolicies stored;
    try {
      ByteString sealed = ByteString.copyFrom(SmallFiles.read(file, MAX_BYTES));
      stored = CachedPolicies.parseFrom(sealing.open(sealed).content());
    } catch (NoSuchFileException e) {
      return CachedPolicies.getDefaultInstance();
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, what + " cannot be read: " + IoErrors.cause(e), e);
    } catch (ShieldException e) {
      throw e.reason() == Reason.UNAVAILABLE
          ? e
          : new ShieldException(
              Reason.DAMAGED,
              what
                  + " was edited, or is under another key; remove it, and the policies are fetched anew",
              e);
    }
    if (stored.getFormat() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED, what + " is of format " + stored.getFormat() + "; upgrade SHIELD");
    }
    return stored;
  }
}
