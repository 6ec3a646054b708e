package org.shieldkv.hadoop.internal.pins;

import java.util.List;
import org.apache.hadoop.fs.FileStatus;

/**
 * A stored file or folder that is where it belongs.
 *
 * @param pins those that its folder's list has for it, if any
 * @param isPinned whether opening it will check a pin, be it in a list or not
 */
public record CheckedFile(FileStatus status, List<Pin> pins, boolean isPinned) {}
