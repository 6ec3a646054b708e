#pragma once

#include <rocksdb/db.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fixtures/file_system_test.h"

namespace shield {

using StoredBytes = std::map<std::string, std::string>;

// Who has made each write of a database, one letter for each.
using Authors = std::string;

// A copy of a database's folder at one moment.
struct Specimen {
  StoredBytes files;
  // The one that writes into this folder.
  char owner = 0;
  Authors authors;
  // By path: how many writes that file alone shows to have been durable.
  std::map<std::string, size_t> evidence;
  // The same for a manifest that is cut anywhere.
  std::map<std::string, size_t> least_evidence;
};

// A real RocksDB in "/db", in which write N puts key N into each of two families.
class Subject {
 public:
  enum class Mode : uint8_t { kWriter, kReadOnly, kSecondary };

  Subject(const std::shared_ptr<Disk>& disk, rocksdb::Options options);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject();

  static std::string Key(size_t number) { return std::to_string(100000 + number); }
  // Its size does not depend on the author.
  static std::string Value(char author, size_t number);

  rocksdb::Status Open(Mode mode);
  rocksdb::DB& db() { return *db_; }
  const std::vector<rocksdb::ColumnFamilyHandle*>& families() const { return families_; }

 private:
  const std::unique_ptr<rocksdb::Env> env_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

// Three databases under options that are drawn from a seed: one with a random history, a twin with
// the same history and other values, and a fork that was copied from the first on the way.
struct Siblings {
  explicit Siblings(uint64_t seed);

  rocksdb::Options options;
  std::vector<Specimen> specimens;
  // All writes of each.
  std::vector<Authors> lineages;
};

}  // namespace shield
