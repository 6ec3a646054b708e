#pragma once

#include <rocksdb/file_system.h>

#include <memory>

// Keeps track of failed reads, for callers of RocksDB that lose the status on its way up.
namespace shield {

// Whether SHIELD made the failure or passed it on, which "SHIELD[reason]" in its message shows.
bool IsShieldFailure(const rocksdb::Status& status);

// Returns its argument, and tells the listener if that is a failure. An error of the storage gains
// the tag "SHIELD[io]", since hostile storage could use one to hide a key. It keeps its codes, and
// stays retryable if it was.
rocksdb::IOStatus NoteReadFailure(rocksdb::IOStatus status);

// It is called on the thread whose read failed. There is one for the library, or none.
using ReadFailureListener = void (*)(const rocksdb::IOStatus& failure);
void SetReadFailureListener(ReadFailureListener listener);

// Goes on top of all other layers. It notes each failure to open a file for reading, to find its
// size, or to read it in sequence. RandomAccessFile notes its own, which saves each read a call.
std::shared_ptr<rocksdb::FileSystem> NotingReadFailures(
    const std::shared_ptr<rocksdb::FileSystem>& target);

}  // namespace shield
