package org.shieldkv.hadoop;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockStoragePolicySpi;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.fs.permission.FsAction;
import org.shieldkv.hadoop.internal.Mount;

/**
 * {@link ShieldFileSystem} for Hadoop's {@code FileContext}, which finds it through the setting
 * {@code fs.AbstractFileSystem.shield.impl}. A rename is as atomic as the storage's own, also when
 * it overwrites. There are no symbolic links.
 */
public final class ShieldFs extends DelegateToFileSystem {
  /** For Hadoop. */
  ShieldFs(URI name, Configuration configuration) throws IOException, URISyntaxException {
    super(name, SharedFileSystem.of(name, configuration), configuration, Mount.SCHEME, false);
  }

  /** The inherited one deletes the target first, so that a crash could leave neither file. */
  @Override
  public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
    FileUtil.rename(fsImpl, source, target, overwrite ? Rename.OVERWRITE : Rename.NONE);
  }

  @Override
  public void access(Path path, FsAction mode) throws IOException {
    fsImpl.access(path, mode);
  }

  @Override
  public void msync() throws IOException {
    fsImpl.msync();
  }

  @Override
  public AclStatus getAclStatus(Path path) throws IOException {
    return fsImpl.getAclStatus(path);
  }

  @Override
  public void setAcl(Path path, List<AclEntry> entries) throws IOException {
    fsImpl.setAcl(path, entries);
  }

  @Override
  public void modifyAclEntries(Path path, List<AclEntry> entries) throws IOException {
    fsImpl.modifyAclEntries(path, entries);
  }

  @Override
  public void removeAclEntries(Path path, List<AclEntry> entries) throws IOException {
    fsImpl.removeAclEntries(path, entries);
  }

  @Override
  public void removeDefaultAcl(Path path) throws IOException {
    fsImpl.removeDefaultAcl(path);
  }

  @Override
  public void removeAcl(Path path) throws IOException {
    fsImpl.removeAcl(path);
  }

  @Override
  public void setStoragePolicy(Path path, String policy) throws IOException {
    fsImpl.setStoragePolicy(path, policy);
  }

  @Override
  public void unsetStoragePolicy(Path path) throws IOException {
    fsImpl.unsetStoragePolicy(path);
  }

  @Override
  public BlockStoragePolicySpi getStoragePolicy(Path path) throws IOException {
    return fsImpl.getStoragePolicy(path);
  }

  @Override
  public Collection<? extends BlockStoragePolicySpi> getAllStoragePolicies() throws IOException {
    return fsImpl.getAllStoragePolicies();
  }
}
