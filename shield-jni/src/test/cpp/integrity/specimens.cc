#include "integrity/specimens.h"

#include <rocksdb/table.h>

#include "fs/file_names.h"

namespace shield {
namespace {

class Unlogged final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Takes a database through a history, and keeps a specimen after each step.
class Breeder {
 public:
  Breeder(Siblings* siblings, char author, const Specimen& start)
      : siblings_(siblings), author_(author), now_(start) {
    now_.owner = author;
    for (const auto& [path, bytes] : start.files) {
      disk_->Put(path, bytes);
    }
  }

  void Live(Dice dice, int steps) {
    Open();
    Write(1, true, true);
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      Step(dice);
      Keep();
    }
    Close();
    siblings_->lineages.push_back(now_.authors);
  }

 private:
  void Step(Dice& dice) {
    const uint64_t choice = dice.Below(13);
    if (choice < 5) {
      Write(dice.Between(1, 4), choice < 3, true);
    } else if (choice < 7) {
      Flush();
    } else if (choice == 7) {
      Write(2, false, false);
      Flush();
    } else if (choice == 8) {
      Flush();
      ASSERT_OK(subject_->db().CompactRange({}, nullptr, nullptr));
    } else if (choice == 9) {
      Close();
      Open();
    } else if (choice == 10) {
      disk_ = disk_->Copy();
      Open();
    } else if (choice == 11) {
      WriteAcrossLogs(dice.OneIn(2));
    } else {
      // The logs stay, and a new one begins.
      ASSERT_OK(subject_->db().Flush({}, subject_->families().back()));
    }
  }

  void Open() {
    subject_ = std::make_unique<Subject>(disk_, siblings_->options);
    ASSERT_OK(subject_->Open(Subject::Mode::kWriter));
    now_.least_evidence[Vouch(FileKind::kManifest)] = now_.authors.size();
  }

  // The manifest knows nothing of the second log, or of the end of the first, until the flush runs.
  void WriteAcrossLogs(bool sync) {
    Write(2, false, true);
    ASSERT_OK(subject_->db().PauseBackgroundWork());
    rocksdb::FlushOptions later;
    later.wait = false;
    ASSERT_OK(subject_->db().Flush(later, subject_->families()));
    Write(2, sync, true);
    Keep();
    ASSERT_OK(subject_->db().ContinueBackgroundWork());
    Flush();
  }

  void Close() {
    subject_.reset();
    Vouch(FileKind::kManifest);
    Vouch(FileKind::kWal);
    Keep();
  }

  void Write(size_t count, bool sync, bool logs) {
    for (size_t i = 0; i < count; ++i) {
      rocksdb::WriteBatch batch;
      for (rocksdb::ColumnFamilyHandle* family : subject_->families()) {
        ASSERT_OK(batch.Put(family, Subject::Key(now_.authors.size()),
                            Subject::Value(author_, now_.authors.size())));
      }
      rocksdb::WriteOptions options;
      options.sync = sync;
      options.disableWAL = !logs;
      ASSERT_OK(subject_->db().Write(options, &batch));
      now_.authors += author_;
    }
    if (sync) {
      Vouch(FileKind::kWal);
    }
  }

  void Flush() {
    ASSERT_OK(subject_->db().Flush({}, subject_->families()));
    Vouch(FileKind::kManifest);
  }

  // The newest file of the kind shows all writes so far.
  std::string Vouch(FileKind kind) {
    std::string newest;
    for (const auto& [path, bytes] : disk_->Files()) {
      newest = KindOf(path) == kind ? path : newest;
    }
    now_.evidence[newest] = now_.authors.size();
    return newest;
  }

  void Keep() {
    // Obsolete files are deleted in the background.
    if (subject_ != nullptr) {
      ASSERT_OK(subject_->db().PauseBackgroundWork());
      ASSERT_OK(subject_->db().ContinueBackgroundWork());
    }
    now_.files = disk_->Files();
    siblings_->specimens.push_back(now_);
  }

  Siblings* const siblings_;
  const char author_;
  Specimen now_;
  std::shared_ptr<Disk> disk_ = std::make_shared<Disk>();
  std::unique_ptr<Subject> subject_;
};

}  // namespace

Subject::Subject(const std::shared_ptr<Disk>& disk, rocksdb::Options options)
    : env_(rocksdb::NewCompositeEnv(NewStack(disk))), options_(std::move(options)) {
  options_.env = env_.get();
}

Subject::~Subject() {
  for (rocksdb::ColumnFamilyHandle* family : families_) {
    EXPECT_OK(db_->DestroyColumnFamilyHandle(family));
  }
}

std::string Subject::Value(char author, size_t number) {
  std::string value(number % 2 == 0 ? 20 : 300, author);
  return value;
}

rocksdb::Status Subject::Open(Mode mode) {
  const std::vector<rocksdb::ColumnFamilyDescriptor> both{{"default", options_},
                                                          {"other", options_}};
  if (mode == Mode::kWriter) {
    return rocksdb::DB::Open(options_, "/db", both, &families_, &db_);
  }
  if (mode == Mode::kReadOnly) {
    return rocksdb::DB::OpenForReadOnly(options_, "/db", both, &families_, &db_);
  }
  options_.max_open_files = -1;
  return rocksdb::DB::OpenAsSecondary(options_, "/db", "/secondary", both, &families_, &db_);
}

Siblings::Siblings(uint64_t seed) {
  Dice dice(seed);
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.info_log = std::make_shared<Unlogged>();
  options.compression = rocksdb::kNoCompression;
  options.disable_auto_compactions = true;
  options.max_file_opening_threads = 1;
  options.stats_dump_period_sec = 0;
  // What bypasses the log then reaches both families at once.
  options.atomic_flush = true;
  options.avoid_flush_during_recovery = dice.OneIn(2);
  options.max_open_files = dice.OneIn(2) ? -1 : 20;
  options.log_readahead_size = seed % 2 == 0 ? 0 : 1 << 20;
  options.max_manifest_file_size = dice.OneIn(4) ? 500 : 1 << 20;
  options.optimize_manifest_for_recovery = dice.OneIn(4);
  if (dice.OneIn(3)) {
    // RocksDB has no ids by which it would know these.
    options.table_factory.reset(rocksdb::NewPlainTableFactory({.hash_table_ratio = 0}));
  } else {
    options.enable_blob_files = dice.OneIn(2);
    options.min_blob_size = 100;
  }

  constexpr int kSteps = 14;
  Breeder(this, 'a', {}).Live(dice, kSteps);
  const Specimen fork = specimens.at(Dice(seed).Below(specimens.size()));
  Breeder(this, 'b', {}).Live(dice, kSteps);
  Breeder(this, 'c', fork).Live(Dice(~seed), kSteps / 2);
}

}  // namespace shield
