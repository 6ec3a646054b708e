#pragma once

#include <rocksdb/db.h>

#include <memory>
#include <string>
#include <vector>

#include "fixtures/file_system_test.h"

namespace shield {

// A real RocksDB in "/db" that receives numbered writes, so that whatever it holds later can be
// checked to be exactly the first so many of them. Each write puts one key into each of two
// families.
class Ledger {
 public:
  // Small files and buffers, so that a few hundred writes flush, compact and switch logs.
  static rocksdb::Options SmallOptions();

  Ledger(const std::shared_ptr<rocksdb::FileSystem>& storage, rocksdb::Options options,
         const EncryptionSettings& settings = TestSettings());
  Ledger(rocksdb::Options options, const std::shared_ptr<rocksdb::FileSystem>& files);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() { Close().PermitUncheckedError(); }

  rocksdb::Status Open();
  rocksdb::Status OpenReadOnly();
  rocksdb::Status OpenAsSecondary();
  rocksdb::Status Close();
  rocksdb::Status Write(uint64_t number, bool sync);
  rocksdb::Status Flush() { return db_->Flush({}, families_); }

  // Reads everything. Fails the test on a wrong value. `prefix` tells whether it holds the first
  // `count` writes and nothing else, but for up to `slack` more in one family.
  rocksdb::Status Count(uint64_t* count, bool* prefix, uint64_t slack = 0);

  rocksdb::DB& db() { return *db_; }

 private:
  const std::unique_ptr<rocksdb::Env> env_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

}  // namespace shield
