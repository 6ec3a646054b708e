#include "db/ledger.h"

namespace shield {
namespace {

constexpr uint64_t kFirstKey = 1000000000;

std::string ValueOf(uint64_t number, size_t family) {
  Dice dice((2 * number) + family);
  return dice.Text(dice.Below(dice.OneIn(60) ? 40000 : 1200));
}

}  // namespace

rocksdb::Options Ledger::SmallOptions() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.write_buffer_size = 64 << 10;
  options.max_write_buffer_number = 4;
  options.target_file_size_base = 64 << 10;
  options.compression = rocksdb::kNoCompression;
  options.max_file_opening_threads = 1;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  return options;
}

Ledger::Ledger(const std::shared_ptr<rocksdb::FileSystem>& storage, rocksdb::Options options,
               const EncryptionSettings& settings)
    : Ledger(std::move(options), NewStack(storage, settings)) {}

Ledger::Ledger(rocksdb::Options options, const std::shared_ptr<rocksdb::FileSystem>& files)
    : env_(rocksdb::NewCompositeEnv(files)), options_(std::move(options)) {
  options_.env = env_.get();
}

rocksdb::Status Ledger::Open() {
  return rocksdb::DB::Open(options_, "/db", {{"default", options_}, {"other", options_}},
                           &families_, &db_);
}

rocksdb::Status Ledger::OpenReadOnly() {
  return rocksdb::DB::OpenForReadOnly(options_, "/db", {{"default", options_}, {"other", options_}},
                                      &families_, &db_);
}

rocksdb::Status Ledger::OpenAsSecondary() {
  return rocksdb::DB::OpenAsSecondary(options_, "/db", "/secondary",
                                      {{"default", options_}, {"other", options_}}, &families_,
                                      &db_);
}

rocksdb::Status Ledger::Close() {
  if (db_ == nullptr) {
    return {};
  }
  for (rocksdb::ColumnFamilyHandle* family : std::exchange(families_, {})) {
    EXPECT_OK(db_->DestroyColumnFamilyHandle(family));
  }
  return std::exchange(db_, nullptr)->Close();
}

rocksdb::Status Ledger::Write(uint64_t number, bool sync) {
  rocksdb::WriteBatch batch;
  for (size_t family = 0; family < families_.size(); ++family) {
    SHIELD_RETURN_IF_ERROR(
        batch.Put(families_[family], std::to_string(kFirstKey + number), ValueOf(number, family)));
  }
  rocksdb::WriteOptions options;
  options.sync = sync;
  return db_->Write(options, &batch);
}

rocksdb::Status Ledger::Count(uint64_t* count, bool* prefix, uint64_t slack) {
  *prefix = true;
  for (size_t family = 0; family < families_.size(); ++family) {
    uint64_t found = 0;
    const std::unique_ptr<rocksdb::Iterator> entry(db_->NewIterator({}, families_[family]));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next(), ++found) {
      const uint64_t number = std::stoull(entry->key().ToString()) - kFirstKey;
      EXPECT_TRUE(entry->value() == ValueOf(number, family)) << "wrong value of write " << number;
      *prefix = *prefix && number == found;
    }
    SHIELD_RETURN_IF_ERROR(entry->status());
    const uint64_t other = family == 0 ? found : *count;
    *count = std::min(found, other);
    *prefix = *prefix && std::max(found, other) - *count <= slack;
  }
  return {};
}

}  // namespace shield
