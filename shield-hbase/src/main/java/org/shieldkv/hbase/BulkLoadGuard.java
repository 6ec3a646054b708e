package org.shieldkv.hbase;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.ipc.RpcCall;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.BulkLoadHFileRequest;
import org.apache.hadoop.hbase.util.Pair;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hbase.internal.SupportedFeatures;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A region coprocessor that removes the plaintext source of a bulk load once the load has
 * committed, unless a copy was asked for. HBase moves a file within one file system, but into
 * {@code shield://} it has to copy it.
 *
 * <p>It is loaded by default when the root is on {@code shield://}. A site that sets {@code
 * hbase.coprocessor.user.region.classes} must list it there.
 */
public final class BulkLoadGuard implements RegionCoprocessor, RegionObserver {
  private static final Logger LOG = LoggerFactory.getLogger(BulkLoadGuard.class);

  /** Where HBase's client puts the halves of a file that spans regions. */
  private static final String HALVES = "_tmp";

  /** For HBase. */
  public BulkLoadGuard() {}

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preBulkLoadHFile(
      ObserverContext<RegionCoprocessorEnvironment> context, List<Pair<byte[], String>> sources)
      throws IOException {
    if (request().filter(request -> !request.hasBulkToken()).isPresent()
        && SupportedFeatures.isEncrypted(context.getEnvironment().getConfiguration())) {
      throw new DoNotRetryIOException(
          "A bulk load without a bulk token is refused under shield://, because it would take"
              + " files with the region server's rights and keys. Use BulkLoadHFiles");
    }
  }

  /** It never fails the load, which the client would then repeat. */
  @Override
  public void postBulkLoadHFile(
      ObserverContext<RegionCoprocessorEnvironment> context,
      List<Pair<byte[], String>> sources,
      @Nullable Map<byte[], List<Path>> loaded)
      throws IOException {
    Configuration site = context.getEnvironment().getConfiguration();
    Optional<BulkLoadHFileRequest> request = request();
    if (loaded == null
        || request.filter(BulkLoadHFileRequest::getCopyFile).isPresent()
        || !SupportedFeatures.isEncrypted(site)) {
      return;
    }
    Optional<User> caller = request.flatMap(any -> context.getCaller());
    for (Pair<byte[], String> source : sources) {
      Path file = new Path(source.getSecond());
      // A region server's default file system is that of its root.
      if (file.toUri().getScheme() == null || Mount.isShield(file.toString())) {
        continue;
      }
      if (caller.isEmpty()) {
        warnThatItStays(file, "the request does not say whether a copy was wanted");
      } else {
        removeAs(caller.get(), file, site);
      }
    }
  }

  /** Empty if the load came another way, such as through a coprocessor's endpoint. */
  private static Optional<BulkLoadHFileRequest> request() {
    return RpcServer.getCurrentCall()
        .map(RpcCall::getParam)
        .filter(BulkLoadHFileRequest.class::isInstance)
        .map(BulkLoadHFileRequest.class::cast);
  }

  private static void removeAs(User caller, Path file, Configuration site) {
    try {
      caller.runAs(
          (PrivilegedExceptionAction<Path>)
              () -> {
                // A file system cannot copy the read-only view that a coprocessor is given.
                remove(file, HBaseConfiguration.create(site));
                return file;
              });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      warnThatItStays(file, "the server was interrupted");
    } catch (IOException | RuntimeException e) {
      warnThatItStays(file, Printable.of(e.toString().lines().findFirst().orElse("")));
    }
  }

  private static void remove(Path file, Configuration site) throws IOException {
    try (FileSystem fs = FileSystem.newInstance(file.toUri(), site)) {
      if (liesInRoot(fs, file)) {
        warnThatItStays(file, "it belongs to another HBase, or to an exported snapshot");
      } else if (!fs.delete(file, false) && fs.exists(file)) {
        warnThatItStays(file, "its file system did not delete it");
      } else if (file.getParent().getName().equals(HALVES)) {
        LOG.warn(
            "The client split a plaintext file in {} between regions. Only the halves are removed",
            Printable.of(file.getParent().getParent()));
      }
    }
  }

  /** Tables are moved between clusters by loading such files, and stock HBase leaves them. */
  private static boolean liesInRoot(FileSystem fs, Path file) throws IOException {
    for (Path folder = file.getParent(); !folder.isRoot(); folder = folder.getParent()) {
      if (List.of(HConstants.BASE_NAMESPACE_DIR, HConstants.HFILE_ARCHIVE_DIRECTORY)
              .contains(folder.getName())
          && (fs.exists(new Path(folder.getParent(), HConstants.VERSION_FILE_NAME))
              || fs.exists(new Path(folder.getParent(), HConstants.SNAPSHOT_DIR_NAME)))) {
        return true;
      }
    }
    return false;
  }

  private static void warnThatItStays(Path file, String why) {
    LOG.warn("{} was bulk-loaded, and stays in plaintext: {}", Printable.of(file), why);
  }
}
