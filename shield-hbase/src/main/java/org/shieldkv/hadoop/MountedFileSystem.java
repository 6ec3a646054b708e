package org.shieldkv.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.BlockStoragePolicySpi;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsServerDefaults;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.QuotaUsage;
import org.apache.hadoop.fs.SafeMode;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.token.DelegationTokenIssuer;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.util.KMSUtil;
import org.jspecify.annotations.Nullable;
import org.shieldkv.hadoop.internal.CheckedExceptions;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.MountConfig;
import org.shieldkv.hadoop.internal.pins.PinnedNamespace;

/**
 * The calls that touch no content, which go to the storage as they are. It is no {@code
 * FilterFileSystem}: HBase would unwrap that, and whatever is not overridden would skip encryption.
 */
abstract class MountedFileSystem extends FileSystem implements LeaseRecoverable, SafeMode {
  private @Nullable Mount mount;
  private volatile Path workingFolder = new Path("/");

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    super.initialize(name, configuration);
    setConf(configuration);
    mount = CheckedExceptions.call(() -> Mount.open(this, name, configuration));
    workingFolder = getHomeDirectory();
  }

  @Override
  public String getScheme() {
    return Mount.SCHEME;
  }

  @Override
  public URI getUri() {
    return mount().uri();
  }

  @Override
  public Path getHomeDirectory() {
    return mount().shown(storage().getHomeDirectory());
  }

  @Override
  public Path getWorkingDirectory() {
    return workingFolder;
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    workingFolder = makeQualified(folder);
  }

  @Override
  public long getDefaultBlockSize(Path path) {
    return storage().getDefaultBlockSize(stored(path));
  }

  @Override
  public short getDefaultReplication(Path path) {
    return storage().getDefaultReplication(stored(path));
  }

  @Override
  public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
    return inFolderOf(folder, () -> mount().names().makeFolders(stored(folder), permission));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return inFolderOf(path, () -> mount().names().delete(stored(path), recursive));
  }

  @Override
  public void access(Path path, FsAction mode) throws IOException {
    storage().access(stored(path), mode);
  }

  @Override
  public void setOwner(Path path, @Nullable String user, @Nullable String group)
      throws IOException {
    storage().setOwner(stored(path), user, group);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    storage().setPermission(stored(path), permission);
  }

  @Override
  public void setTimes(Path path, long modified, long accessed) throws IOException {
    storage().setTimes(stored(path), modified, accessed);
  }

  @Override
  public boolean setReplication(Path file, short replication) throws IOException {
    return storage().setReplication(stored(file), replication);
  }

  @Override
  public FsServerDefaults getServerDefaults(Path path) throws IOException {
    return storage().getServerDefaults(stored(path));
  }

  @Override
  public FsStatus getStatus(@Nullable Path path) throws IOException {
    return storage().getStatus(path == null ? null : stored(path));
  }

  /** In stored bytes, which is what quotas count. */
  @Override
  public ContentSummary getContentSummary(Path path) throws IOException {
    return storage().getContentSummary(stored(path));
  }

  @Override
  public QuotaUsage getQuotaUsage(Path path) throws IOException {
    return storage().getQuotaUsage(stored(path));
  }

  @Override
  public AclStatus getAclStatus(Path path) throws IOException {
    return storage().getAclStatus(stored(path));
  }

  @Override
  public void setAcl(Path path, List<AclEntry> entries) throws IOException {
    storage().setAcl(stored(path), entries);
  }

  @Override
  public void modifyAclEntries(Path path, List<AclEntry> entries) throws IOException {
    storage().modifyAclEntries(stored(path), entries);
  }

  @Override
  public void removeAclEntries(Path path, List<AclEntry> entries) throws IOException {
    storage().removeAclEntries(stored(path), entries);
  }

  @Override
  public void removeDefaultAcl(Path path) throws IOException {
    storage().removeDefaultAcl(stored(path));
  }

  @Override
  public void removeAcl(Path path) throws IOException {
    storage().removeAcl(stored(path));
  }

  @Override
  public void setStoragePolicy(Path path, String policy) throws IOException {
    storage().setStoragePolicy(stored(path), policy);
  }

  @Override
  public void unsetStoragePolicy(Path path) throws IOException {
    storage().unsetStoragePolicy(stored(path));
  }

  @Override
  public BlockStoragePolicySpi getStoragePolicy(Path path) throws IOException {
    return storage().getStoragePolicy(stored(path));
  }

  @Override
  public Collection<? extends BlockStoragePolicySpi> getAllStoragePolicies() throws IOException {
    return storage().getAllStoragePolicies();
  }

  @Override
  public void msync() throws IOException {
    storage().msync();
  }

  /** Takes the file from its writer. This is how HBase fences a region server. */
  @Override
  public boolean recoverLease(Path file) throws IOException {
    return storage() instanceof LeaseRecoverable leases
        ? on(file, () -> leases.recoverLease(stored(file)))
        : isFileClosed(file);
  }

  @Override
  public boolean isFileClosed(Path file) throws IOException {
    return storage() instanceof LeaseRecoverable leases
        ? on(file, () -> leases.isFileClosed(stored(file)))
        : getFileStatus(file).isFile();
  }

  @Override
  public boolean setSafeMode(SafeModeAction action, boolean onActiveOnly) throws IOException {
    if (storage() instanceof SafeMode safeMode) {
      return safeMode.setSafeMode(action, onActiveOnly);
    }
    if (action == SafeModeAction.ENTER) {
      throw new IOException(storage().getUri() + " has no safe mode");
    }
    return false;
  }

  /** HBase looks the method up with a boxed flag. */
  public boolean setSafeMode(SafeModeAction action, Boolean onActiveOnly) throws IOException {
    return setSafeMode(action, onActiveOnly.booleanValue());
  }

  /** With the storage's own name, a bulk load would move plaintext in, and not copy it. */
  @Override
  public String getCanonicalServiceName() {
    return Mount.SCHEME
        + ":"
        + Objects.requireNonNullElse(storage().getCanonicalServiceName(), storage().getUri());
  }

  @Override
  public @Nullable Token<?> getDelegationToken(String renewer) throws IOException {
    return storage().getDelegationToken(renewer);
  }

  /** Jobs get delegation tokens for the storage, and for the KMS of {@code shield.kms}. */
  @Override
  public DelegationTokenIssuer[] getAdditionalTokenIssuers() throws IOException {
    URI kms = MountConfig.of(mount().settings()).kms().orElse(null);
    if (kms != null) {
      CheckedExceptions.Call<KeyProvider> connect =
          () -> KMSUtil.createKeyProviderFromUri(mount().configuration(), kms);
      if (mount().attachment(KeyProvider.class, connect) instanceof DelegationTokenIssuer issuer) {
        return new DelegationTokenIssuer[] {storage(), issuer};
      }
    }
    return new DelegationTokenIssuer[] {storage()};
  }

  @Override
  public void close() throws IOException {
    if (mount != null) {
      try {
        super.close();
      } finally {
        mount.close();
      }
    }
  }

  /**
   * Runs a call that needs {@code path}. HBase takes "not found" for nothing left to do, so in a
   * root the storage's word for that does not count.
   */
  final <T> T on(Path path, CheckedExceptions.Call<T> call) throws IOException {
    return CheckedExceptions.call(
        () -> {
          try {
            return call.run();
          } catch (FileNotFoundException e) {
            PinnedNamespace names = mount().names();
            if (names.isPinned(stored(path)) && names.findIfPresent(stored(path)).isPresent()) {
              throw CheckedExceptions.failure(e);
            }
            throw e;
          }
        });
  }

  final <T> T inFolderOf(Path path, CheckedExceptions.Call<T> call) throws IOException {
    return on(Objects.requireNonNullElse(makeQualified(path).getParent(), path), call);
  }

  final Mount mount() {
    if (mount == null) {
      throw new IllegalStateException(
          "Get this file system from FileSystem.get, which initialises it");
    }
    return mount;
  }

  final FileSystem storage() {
    return mount().storage();
  }

  final Path stored(Path path) {
    return mount().stored(makeQualified(path));
  }
}
