package org.shieldkv.cli.internal.command;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.MaintenanceDriver;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.maintenance.MaintenanceContext;

/** The databases, trees and {@code shield://} roots on a command line, for one command's time. */
public final class NamedFiles implements Closeable {
  private final MaintenanceContext context;
  private final List<FileSet> sets = new ArrayList<>();
  private @Nullable RootFiles root;

  /**
   * @param hasKeys false for a user who may have no right to the data keys
   */
  public NamedFiles(ShieldSettings settings, boolean hasKeys) {
    context = new MaintenanceContext(settings, hasKeys);
  }

  /** It is called once. All {@code shield://} URIs are taken as the folders of one HBase. */
  public MaintenanceDriver open(
      List<String> names,
      FolderOptions options,
      Optional<String> anchorName,
      FileLoop.Observer observer)
      throws IOException {
    List<String> uris = names.stream().filter(RootFiles::isShieldUri).toList();
    List<String> others = names.stream().filter(name -> !uris.contains(name)).toList();
    for (Location location : others.isEmpty() ? List.<Location>of() : options.locate(others)) {
      sets.add(
          context
              .observedBy(observer)
              .filesAt(anchorName.map(location::withAnchorName).orElse(location)));
    }
    if (!uris.isEmpty()) {
      root = options.openRoot(uris, anchorName, context.settings());
      sets.add(new RootCommands(root, observer));
    }
    return new MaintenanceDriver(sets);
  }

  public MaintenanceDriver open(List<String> names, FolderOptions options) throws IOException {
    return open(names, options, Optional.empty(), FileLoop.Observer.NONE);
  }

  /** The keyring of the settings. {@code command} does the same in {@code shield service}. */
  public Keyring keyring(String command) {
    return context.keyring(command);
  }

  @Override
  public void close() throws IOException {
    try (context) {
      if (root != null) {
        root.close();
      }
    }
  }
}
