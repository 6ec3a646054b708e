package org.shieldkv.ranger.internal.enforcement;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.pki.ApprovalQuorum;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.bundle.BundleSource;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.bundle.SignedBundle;

/** The signed file of {@code shield.policy.file}. */
final class FileSource implements BundleSource {
  private static final int BUFFER_BYTES = 64 << 10;

  /** A file from the future would shut out all that are signed before its time. */
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  private final Path file;
  private final ApprovalQuorum signers;
  private final String service;
  private final InstantSource clock;
  private byte[] digest = {};

  /** What came of the file with that digest. A refused one is not parsed again either. */
  private @Nullable Supplier<Bundle> reading;

  private List<String> signedBy = List.of();

  FileSource(Path file, PoliciesConfig config, InstantSource clock) {
    this.file = file;
    this.signers = new ApprovalQuorum(config.signers(), "shield.policy.file");
    this.service = config.service();
    this.clock = clock;
  }

  @Override
  public Bundle latest() {
    String what = SignedBundle.describe(file);
    // Gramine never sees a file's time or size change.
    byte[] now = digestNow(what);
    if (reading == null || !Arrays.equals(now, digest)) {
      reading = read(what);
      // The file may have been replaced in between.
      digest = Arrays.equals(now, digestNow(what)) ? now : new byte[0];
    }
    Bundle bundle = reading.get();
    if (!bundle.service().equals(service)) {
      throw Json.refusal(
          what,
          "is for the service %s, and shield.ranger.service is %s"
              .formatted(Printable.of(bundle.service()), service));
    }
    if (bundle.issued().isAfter(clock.instant().plus(CLOCK_SKEW))) {
      throw Json.refusal(
          what, "was issued in the future, at " + bundle.issued() + "; check the clocks");
    }
    return bundle;
  }

  @Override
  public boolean isLive() {
    return false;
  }

  @Override
  public List<String> signers() {
    return signedBy;
  }

  private Supplier<Bundle> read(String what) {
    try {
      SignedBundle document = SignedBundle.read(file);
      signedBy = document.approvedBy(signers, what);
      return document::bundle;
    } catch (ShieldException e) {
      if (e.getCause() instanceof IOException) {
        // Another attempt may work.
        throw e;
      }
      return () -> {
        throw e;
      };
    }
  }

  private byte[] digestNow(String what) {
    MessageDigest sum = Sha256.start();
    byte[] buffer = new byte[BUFFER_BYTES];
    try (InputStream in = Files.newInputStream(file)) {
      long total = 0;
      for (int read = in.read(buffer);
          read >= 0 && total <= Json.MAX_BYTES;
          read = in.read(buffer)) {
        sum.update(buffer, 0, read);
        total += read;
      }
    } catch (IOException e) {
      throw Json.unreadable(what, e);
    }
    return sum.digest();
  }
}
