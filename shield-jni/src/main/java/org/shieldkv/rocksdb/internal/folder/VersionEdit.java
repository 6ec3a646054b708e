package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of one manifest record that say which files exist; see RocksDB's version_edit.cc. */
final class VersionEdit {
  private static final int COMPARATOR = 1;
  private static final int LOG_NUMBER = 2;
  private static final int NEXT_FILE_NUMBER = 3;
  private static final int LAST_SEQUENCE = 4;
  private static final int COMPACT_CURSOR = 5;
  private static final int DELETED_FILE = 6;
  private static final int NEW_FILE = 7;
  private static final int PREVIOUS_LOG_NUMBER = 9;
  private static final int MIN_LOG_NUMBER = 10;
  private static final int NEW_FILE_2 = 100;
  private static final int NEW_FILE_3 = 102;
  private static final int NEW_FILE_4 = 103;
  private static final int FAMILY = 200;
  private static final int FAMILY_ADD = 201;
  private static final int FAMILY_DROP = 202;
  private static final int MAX_FAMILY = 203;
  private static final int ATOMIC_GROUP = 300;
  private static final int BLOB_ADDITION = 400;
  private static final int BLOB_GARBAGE = 401;
  private static final int IGNORABLE = 1 << 13;

  private static final int END_OF_BLOB_FIELDS = 0;
  private static final int END_OF_TABLE_FIELDS = 1;
  private static final int OLDEST_BLOB_FIELD = 4;
  private static final int PATH_FIELD = 65;

  /**
   * A table.
   *
   * @param oldestBlob the lowest blob file that it refers to, or 0
   * @param inOtherPath whether it is in one of the {@code db_paths} after the first
   */
  record Table(long number, long bytes, long oldestBlob, boolean inOtherPath) {}

  final List<Long> deletedTables = new ArrayList<>();
  final List<Table> newTables = new ArrayList<>();

  /** How many blobs each file was written with, and how many more of them are now garbage. */
  final Map<Long, Long> newBlobs = new HashMap<>();

  final Map<Long, Long> garbage = new HashMap<>();

  /** Where the record has a path number above 0. Each is one byte. */
  final List<Integer> otherPathsAt = new ArrayList<>();

  long family;
  @Nullable String addedFamily;
  boolean dropsFamily;
  long minLogNumber;

  /** How many more edits must follow before this one counts. */
  long restOfGroup;

  private final ByteBuffer in;

  /** Throws {@link IllegalArgumentException} or {@link BufferUnderflowException} if malformed. */
  VersionEdit(ByteBuffer in) {
    this.in = in;
    while (in.hasRemaining()) {
      readField((int) varint(in));
    }
  }

  private void readField(int tag) {
    switch (tag) {
      case LOG_NUMBER, NEXT_FILE_NUMBER, LAST_SEQUENCE, PREVIOUS_LOG_NUMBER, MAX_FAMILY ->
          varint(in);
      case COMPARATOR -> slice();
      case COMPACT_CURSOR -> {
        varint(in);
        slice();
      }
      case DELETED_FILE -> {
        varint(in);
        deletedTables.add(varint(in));
      }
      case NEW_FILE, NEW_FILE_2, NEW_FILE_3, NEW_FILE_4 -> readTable(tag);
      case MIN_LOG_NUMBER -> minLogNumber = varint(in);
      case FAMILY -> family = varint(in);
      case FAMILY_ADD -> addedFamily = UTF_8.decode(slice()).toString();
      case FAMILY_DROP -> dropsFamily = true;
      case ATOMIC_GROUP -> restOfGroup = varint(in);
      case BLOB_ADDITION, BLOB_GARBAGE -> readBlobFile(tag == BLOB_ADDITION);
      default -> {
        if ((tag & IGNORABLE) == 0) {
          throw new IllegalArgumentException("it has a field of the unknown kind " + tag);
        }
        slice();
      }
    }
  }

  private void readTable(int tag) {
    varint(in); // level
    long number = varint(in);
    int pathsBefore = otherPathsAt.size();
    if (tag == NEW_FILE_3) {
      notePath(in.get());
    }
    long bytes = varint(in);
    slice(); // smallest key
    slice(); // largest key
    if (tag != NEW_FILE) {
      varint(in); // smallest sequence number
      varint(in); // largest sequence number
    }
    long oldestBlob = 0;
    if (tag == NEW_FILE_4) {
      for (long field = varint(in); field != END_OF_TABLE_FIELDS; field = varint(in)) {
        ByteBuffer value = slice();
        oldestBlob = field == OLDEST_BLOB_FIELD ? varint(value) : oldestBlob;
        if (field == PATH_FIELD) {
          notePath(value.get());
        }
      }
    }
    newTables.add(new Table(number, bytes, oldestBlob, otherPathsAt.size() > pathsBefore));
  }

  private void notePath(byte justRead) {
    if (justRead != 0) {
      otherPathsAt.add(in.position() - 1);
    }
  }

  private void readBlobFile(boolean added) {
    long number = varint(in);
    (added ? newBlobs : garbage).merge(number, varint(in), Long::sum);
    varint(in); // bytes
    if (added) {
      slice(); // checksum method
      slice(); // checksum
    }
    while (varint(in) != END_OF_BLOB_FIELDS) {
      slice();
    }
  }

  private ByteBuffer slice() {
    long length = varint(in);
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    ByteBuffer slice = in.slice(in.position(), (int) length);
    in.position(in.position() + (int) length);
    return slice;
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("a number is too long");
  }
}
