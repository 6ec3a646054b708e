#pragma once

#include "anchor/site.h"

namespace shield {

// RocksDB destroys a database by deleting its files in no order. This makes each step on the way a
// state that opens: as the whole database, or as none. It works on a refused folder too.
class Destruction {
 public:
  // The folder is locked.
  explicit Destruction(Site site) : site_(std::move(site)) {}

  // Comes before the first deletion, and renames CURRENT.
  rocksdb::IOStatus Begin();
  // RocksDB has asked for CURRENT to be deleted.
  void Confirm() { is_confirmed_ = true; }
  // Comes before the unlock. Without a confirmation, the lock's holder had something else in mind,
  // and CURRENT gets its name back.
  rocksdb::IOStatus End();

 private:
  rocksdb::IOStatus ReadyAnchor();

  const Site site_;
  bool owns_record_ = false;
  bool is_confirmed_ = false;
};

// Deletes what an interrupted destroy has left.
rocksdb::IOStatus FinishDestruction(const Site& site);

}  // namespace shield
