package org.shieldkv.rocksdb;

import org.shieldkv.rocksdb.internal.FolderInspection;

/** A database whose files agree with each other, and with its anchor if it has one. */
public final class AnchorStatus {
  private final String name;
  private final FolderInspection found;

  AnchorStatus(String name, FolderInspection found) {
    this.name = name;
    this.found = found;
  }

  /** The name of the record: the one that was given, or the database's path. */
  public String name() {
    return name;
  }

  /** The name of the manifest's file. */
  public String manifest() {
    return found.manifestName();
  }

  /** Goes up with each writable open and each accept. It is 0 without an anchor. */
  public long epoch() {
    return found.epoch();
  }

  /** False while a writer has the database open, after a crash, and without an anchor. */
  public boolean isClosed() {
    return found.isClosed();
  }

  /** The write-ahead logs that the anchor lists. */
  public long logs() {
    return found.logs();
  }

  /** How much of them is anchored. */
  public long logBytes() {
    return found.logBytes();
  }

  /** The table and blob files that are there, and match their pins. */
  public long pinnedFiles() {
    return found.pinnedTables();
  }

  @Override
  public String toString() {
    return "epoch %s, %s".formatted(epoch(), manifest());
  }
}
