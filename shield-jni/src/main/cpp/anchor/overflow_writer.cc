#include "anchor/overflow_writer.h"

#include <algorithm>

#include "crypto/primitives.h"
#include "fs/folders.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

Logs ChangesBetween(const Logs& before, const Logs& after) {
  Logs changes;
  for (const auto& [number, log] : before) {
    if (!after.contains(number)) {
      changes[number] = {.number = number, .end = LogEntry::End::kGone};
    }
  }
  for (const auto& [number, log] : after) {
    if (const auto old = before.find(number); old == before.end() || old->second != log) {
      changes[number] = log;
    }
  }
  return changes;
}

IOStatus AppendDurably(LogFile& file, const Logs& entries) {
  SHIELD_RETURN_IF_ERROR(file.Append(EncodeLogs(entries), {}, nullptr));
  return file.Sync({}, nullptr);
}

}  // namespace

// Logs move in batches, so that few updates of the record wait for the file.
IOStatus OverflowWriter::MakeRoom(Record* record) {
  Logs oldest;
  const auto move_oldest = [&] { oldest.insert(record->logs.extract(record->logs.begin())); };
  if (record->logs.size() > Record::kMaxLogs) {
    while (!record->logs.empty() && logs_.contains(record->logs.begin()->first)) {
      move_oldest();
    }
  }
  if (record->logs.size() > Record::kMaxLogs) {
    while (record->logs.size() > Record::kMaxLogs / 2) {
      move_oldest();
    }
  }
  SHIELD_RETURN_IF_ERROR(Store(oldest));
  record->overflow = overflow_;
  return {};
}

void OverflowWriter::DeleteOldFiles() {
  for (const std::string& path : std::exchange(old_files_, {})) {
    // The next writer removes what is left.
    site_.files->DeleteFile(path, {}, nullptr).PermitUncheckedError();
  }
}

IOStatus OverflowWriter::Store(const Logs& logs) {
  if (logs == logs_) {
    return {};
  }
  const Logs changes = ChangesBetween(logs_, logs);
  if (file_ == nullptr || overflow_.count + changes.size() > 4 * logs.size()) {
    return Rewrite(logs);
  }
  // After a failure, two different entries could stand in one place. No record may count either.
  std::unique_ptr<LogFile> file = std::move(file_);
  SHIELD_RETURN_IF_ERROR(AppendDurably(*file, changes));
  file_ = std::move(file);
  overflow_.count += changes.size();
  logs_ = logs;
  return {};
}

IOStatus OverflowWriter::Rewrite(const Logs& logs) {
  Overflow next{.count = logs.size()};
  std::unique_ptr<LogFile> file;
  if (!logs.empty()) {
    std::array<uint8_t, sizeof next.tag> tag{};
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site_.folder, RandomBytes(tag)));
    next.tag = Load<uint64_t>(tag.data());
    const std::string path = site_.folder + next.Name();
    old_files_.push_back(path);
    FileKeys keys;
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site_.files->CreateLog(path, {}, &file, &keys)));
    next.id = keys.id;
    SHIELD_RETURN_IF_ERROR(AppendDurably(*file, logs));
    SHIELD_RETURN_IF_ERROR(SyncFolder(site_.storage(), site_.folder));
    old_files_.pop_back();
  }
  if (overflow_.count > 0) {
    old_files_.push_back(site_.folder + overflow_.Name());
  }
  overflow_ = next;
  logs_ = logs;
  file_ = std::move(file);
  return {};
}

}  // namespace shield
