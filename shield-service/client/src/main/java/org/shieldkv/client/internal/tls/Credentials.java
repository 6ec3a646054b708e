package org.shieldkv.client.internal.tls;

import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.buffer.ByteBufAllocator;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.attest.Attestation;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.pki.IdentityConfig;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of the {@code shield.tls.*} settings, read again when they change. Files that do not
 * load, as in the middle of a renewal, leave the last good ones in force. Thread-safe.
 */
public final class Credentials {
  private static final Logger LOG = LoggerFactory.getLogger(Credentials.class);
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  /** One reading of the files. */
  public record Loaded(X509Certificate own, Trust trust, SslContext context) {
    /** Fails with {@code reason} if the own certificate has expired, or is not valid yet. */
    public void requireCurrent(Reason reason) {
      try {
        Certificates.requireCurrent(own, Instant.now());
      } catch (CertificateException e) {
        throw new ShieldException(
            reason, "The certificate in shield.tls.certificate is of no use: " + e.getMessage(), e);
      }
    }
  }

  /** A private key, and the certificates that are shown with it. */
  public record Identity(List<X509Certificate> chain, PrivateKey key) {
    /** Keeps the key out of messages. */
    @Override
    public String toString() {
      return chain.get(0).getSubjectX500Principal().toString();
    }
  }

  private final boolean server;
  private final @Nullable Attestation attestation;
  private final BiConsumer<X509Certificate, CertificateException> onRefusedClient;
  private final Supplier<Identity> identity;
  private final Path authoritiesFile;

  /** The lists that must be there: that of the setting, and the default once it has been seen. */
  private final Set<Path> revocationFiles = new LinkedHashSet<>();

  private final List<Path> files = new ArrayList<>();

  private volatile Loaded loaded;
  private volatile long checkedAtNanos = System.nanoTime();
  private volatile @Nullable String problem;
  private List<?> stamps;
  private List<?> digests;
  private Identity own;
  private Optional<String> trustProblem = Optional.empty();

  private Credentials(
      ShieldSettings settings,
      boolean server,
      @Nullable Identity given,
      @Nullable Attestation attestation,
      BiConsumer<X509Certificate, CertificateException> onRefusedClient) {
    String user = server ? "The server" : "A connection to a SHIELD server";
    this.attestation = attestation;
    this.server = server;
    this.onRefusedClient = onRefusedClient;
    if (given == null) {
      IdentityConfig named = IdentityConfig.of(settings, user);
      files.addAll(List.of(named.certificate(), named.keyFile()));
      this.identity = () -> read(named.certificate(), named.key());
    } else {
      this.identity = () -> given;
    }
    TrustConfig trust = TrustConfig.of(settings, user);
    this.authoritiesFile = trust.authorities();
    trust.revocations().ifPresent(revocationFiles::add);
    files.add(authoritiesFile);
    this.stamps = stamp();
    this.digests = digestRevocations();
    this.own = identity.get();
    this.loaded = load(own);
  }

  public static Credentials ofClient(ShieldSettings settings) {
    return ofClient(settings, null);
  }

  public static Credentials ofClient(ShieldSettings settings, @Nullable Attestation attestation) {
    return new Credentials(settings, false, null, attestation, (certificate, refusal) -> {});
  }

  /**
   * A server's, which asks each client for a certificate.
   *
   * @param own what to show in place of {@code shield.tls.certificate}
   * @param onRefusedClient is told of each handshake that fails for its certificate
   */
  public static Credentials ofServer(
      ShieldSettings settings,
      @Nullable Identity own,
      BiConsumer<X509Certificate, CertificateException> onRefusedClient) {
    return new Credentials(settings, true, own, null, onRefusedClient);
  }

  /** The revocation list that counts without a setting: {@code ca.crl} for {@code ca.pem}. */
  public static Path revocationsBeside(Path authorities) {
    String name = String.valueOf(authorities.getFileName());
    return authorities.resolveSibling(name.replaceFirst("(?i)\\.(pem|crt|cer)$", "") + ".crl");
  }

  /** Looks at the files at most once a second. */
  public Loaded current() {
    if (System.nanoTime() - checkedAtNanos >= CHECK_INTERVAL.toNanos()) {
      refresh();
    }
    return loaded;
  }

  /** Why the files as they are now are not in force. */
  public Optional<String> problem() {
    current();
    return Optional.ofNullable(problem);
  }

  /** Gives each new connection the files as they are then. */
  public SslContext context() {
    return new SslContext() {
      @Override
      public SSLEngine newEngine(ByteBufAllocator allocator) {
        return refresh().context().newEngine(allocator);
      }

      @Override
      public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
        return refresh().context().newEngine(allocator, host, port);
      }

      @Override
      public boolean isClient() {
        return !server;
      }

      @Override
      public List<String> cipherSuites() {
        return loaded.context().cipherSuites();
      }

      @Override
      @SuppressWarnings("deprecation") // Abstract, and gRPC calls it.
      public io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolNegotiator
          applicationProtocolNegotiator() {
        return loaded.context().applicationProtocolNegotiator();
      }

      @Override
      public SSLSessionContext sessionContext() {
        return loaded.context().sessionContext();
      }
    };
  }

  private synchronized Loaded refresh() {
    List<?> now = stamp();
    boolean changed = !now.equals(stamps);
    boolean due = System.nanoTime() - checkedAtNanos >= CHECK_INTERVAL.toNanos();
    if (due || changed) {
      checkedAtNanos = System.nanoTime();
      List<?> before = digests;
      digests = digestRevocations();
      changed |= !digests.equals(before);
    }
    // Mending a file's owner or mode does not show in its stamp.
    if (changed || (due && problem != null)) {
      stamps = now;
      // A renewal that is half done must not hold a revocation up.
      Identity before = own;
      Optional<String> ownProblem = failureOf(() -> own = identity.get());
      if (changed || trustProblem.isPresent() || !own.equals(before)) {
        trustProblem = failureOf(() -> loaded = load(own));
      }
      problem = ownProblem.or(() -> trustProblem).orElse(null);
      if (changed && problem != null) {
        LOG.warn("A TLS file changed, but the earlier one stays in force: {}", problem);
      }
    }
    return loaded;
  }

  private static Optional<String> failureOf(Runnable loading) {
    try {
      loading.run();
      return Optional.empty();
    } catch (ShieldException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private List<?> stamp() {
    List<Object> all = new ArrayList<>();
    Path beside = revocationsBeside(authoritiesFile);
    if (Files.exists(beside)) {
      revocationFiles.add(beside);
    }
    for (Path file : Stream.concat(files.stream(), revocationFiles.stream()).toList()) {
      try {
        BasicFileAttributes stat = Files.readAttributes(file, BasicFileAttributes.class);
        all.add(Arrays.asList(stat.fileKey(), stat.lastModifiedTime(), stat.size()));
      } catch (IOException e) {
        all.add("unreadable");
      }
    }
    return all;
  }

  /** Gramine never sees a file's time or size change, so the lists are also compared by content. */
  private List<?> digestRevocations() {
    List<Object> all = new ArrayList<>();
    for (Path list : revocationFiles) {
      try (InputStream in = Files.newInputStream(list)) {
        all.add(ByteBuffer.wrap(Sha256.digest(in.readNBytes(Pem.MAX_FILE_BYTES))));
      } catch (IOException e) {
        all.add("unreadable");
      }
    }
    return all;
  }

  private static Identity read(Path certificateFile, Secret keyFile) {
    List<X509Certificate> chain = Pem.certificates(certificateFile);
    PrivateKey key = Pem.privateKey(keyFile);
    if (!Certificates.isKeyOf(chain.get(0), key)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "The private key in %s does not belong to the first certificate in %s"
              .formatted(keyFile, Printable.of(certificateFile)));
    }
    return new Identity(chain, key);
  }

  private Loaded load(Identity own) {
    List<X509Certificate> chain = own.chain();
    PrivateKey key = own.key();
    try {
      Trust trust =
          new Trust(
              Pem.certificates(authoritiesFile),
              revocationFiles.stream().flatMap(list -> Pem.revocationLists(list).stream()).toList(),
              attestation,
              onRefusedClient);
      SslContextBuilder builder =
          server
              ? SslContextBuilder.forServer(key, chain).clientAuth(ClientAuth.REQUIRE)
              : SslContextBuilder.forClient().keyManager(key, chain);
      GrpcSslContexts.configure(builder, SslProvider.JDK).protocols("TLSv1.3").trustManager(trust);
      return new Loaded(chain.get(0), trust, builder.build());
    } catch (GeneralSecurityException | IOException e) {
      throw new ShieldException(
          Reason.SETTINGS, "TLS cannot be set up from the shield.tls files: " + Printable.of(e), e);
    }
  }
}
