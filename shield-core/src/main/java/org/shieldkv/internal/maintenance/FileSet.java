package org.shieldkv.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.shieldkv.internal.keysource.ConfiguredKeySource;

/**
 * Files that belong together: a database, a backup folder, an HBase root, or a tree of them. This
 * is all that the {@link MaintenanceDriver} knows of RocksDB, HBase and their storage.
 *
 * <p>What concerns one file is among the {@link Findings}, and what stops the work is thrown. Every
 * call may be interrupted at any point, also by power loss, and is finished by the next.
 */
public interface FileSet {
  /**
   * What {@code shield status} shows.
   *
   * @param foreign the paths of files that lie among them, and are neither RocksDB's nor SHIELD's
   */
  record Inventory(List<FileInfo> files, List<String> foreign, List<String> warnings) {}

  /** As the user named it. */
  String name();

  /** The key source, which is opened on first use. */
  ConfiguredKeySource keys() throws IOException;

  Inventory list() throws IOException;

  /** Every file that needs a key. It fails if one may be missing, or does not show its key. */
  List<FileInfo> listOrFail() throws IOException;

  /** Authenticates every byte, and makes the checks of an open. It changes nothing. */
  Findings verify() throws IOException;

  /** Encrypts the plaintext files in place, and so vouches for whatever they hold. */
  Findings encrypt() throws IOException;

  Findings rekey(KeyChoice choice) throws IOException;

  /** Writes a plaintext copy, which appears only when it is whole. */
  Findings decrypt(String target) throws IOException;
}
