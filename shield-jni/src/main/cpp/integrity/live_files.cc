#include "integrity/live_files.h"

#include <algorithm>

#include "fs/file_names.h"

namespace shield {

namespace {

// The fields of a record. After a malformed one, all numbers are zero and nothing is left.
class EditFields {
 public:
  explicit EditFields(std::string_view in) : in_(in) {}

  bool has_more() const { return !in_.empty(); }
  bool is_malformed() const { return malformed_; }

  uint64_t Number() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(in_.front());
      in_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    Fail();
    return 0;
  }

  std::string_view Text() {
    const uint64_t size = Number();
    if (size > in_.size()) {
      Fail();
    }
    const std::string_view text = in_.substr(0, size);
    in_.remove_prefix(text.size());
    return text;
  }

  void Fail() {
    malformed_ = true;
    in_ = {};
  }

 private:
  std::string_view in_;
  bool malformed_ = false;
};

// The tags of RocksDB's version_edit.h.
enum EditTag : uint16_t {
  kComparator = 1,
  kLogNumber = 2,
  kNextFileNumber = 3,
  kLastSequence = 4,
  kCompactCursor = 5,
  kDeletedFile = 6,
  kNewFile = 7,
  kPreviousLogNumber = 9,
  kOldestLog = 10,
  kNewFile2 = 100,
  kNewFile3 = 102,
  kNewFile4 = 103,
  kFamily = 200,
  kFamilyAdd = 201,
  kFamilyDrop = 202,
  kMaxFamily = 203,
  kAtomicGroup = 300,
  kBlobAddition = 400,
  kBlobGarbage = 401,
  kIgnorable = 1U << 13U,
};

}  // namespace

struct LiveFiles::Edit {
  using Pairs = std::vector<std::pair<uint64_t, uint64_t>>;

  explicit Edit(EditFields& in) {
    while (in.has_more()) {
      ReadField(in.Number(), in);
    }
  }

  void ReadField(uint64_t tag, EditFields& in) {
    switch (tag) {
      case kLogNumber:
      case kLastSequence:
      case kPreviousLogNumber:
      case kMaxFamily:
        in.Number();
        break;
      case kCompactCursor:
        in.Number();
        in.Text();
        break;
      case kDeletedFile:
        in.Number();
        deleted_tables.push_back(in.Number());
        break;
      case kNewFile:
      case kNewFile2:
      case kNewFile3:
      case kNewFile4:
        ReadTable(tag, in);
        break;
      case kNextFileNumber:
        next_file = in.Number();
        break;
      case kOldestLog:
        oldest_log = in.Number();
        break;
      case kFamily:
        family = in.Number();
        break;
      case kFamilyAdd:
        adds_family = true;
        in.Text();
        break;
      case kFamilyDrop:
        drops_family = true;
        break;
      case kAtomicGroup:
        rest_of_group = in.Number();
        break;
      case kBlobAddition:
      case kBlobGarbage:
        ReadBlobFile(tag == kBlobAddition, in);
        break;
      default:
        if (tag != kComparator && (tag & kIgnorable) == 0) {
          in.Fail();
        }
        in.Text();
    }
  }

  void ReadTable(uint64_t tag, EditFields& in) {
    constexpr uint64_t kLastField = 1;
    constexpr uint64_t kOldestLogField = 3;
    constexpr uint64_t kOldestBlobFileField = 4;
    in.Number();  // The level.
    auto& [number, oldest_blob_file] = new_tables.emplace_back(in.Number(), 0);
    if (tag == kNewFile3) {
      in.Number();  // The path.
    }
    in.Number();  // The size, and the first and last key.
    in.Text();
    in.Text();
    if (tag != kNewFile) {
      in.Number();  // Their sequence numbers.
      in.Number();
    }
    for (uint64_t field = 0;
         tag == kNewFile4 && !in.is_malformed() && (field = in.Number()) != kLastField;) {
      const std::string_view value = in.Text();
      if (field == kOldestBlobFileField) {
        oldest_blob_file = EditFields(value).Number();
      } else if (field == kOldestLogField && value.size() == sizeof oldest_log) {
        oldest_log = Load<uint64_t>(AsBytes(value).data());
      }
    }
  }

  void ReadBlobFile(bool is_new, EditFields& in) {
    const uint64_t number = in.Number();
    (is_new ? new_blobs : garbage_blobs).emplace_back(number, in.Number());
    in.Number();  // Their bytes.
    if (is_new) {
      in.Text();  // The checksum's method and value.
      in.Text();
    }
    while (in.Number() != 0) {
      in.Text();
    }
  }

  uint64_t family = 0;
  bool adds_family = false;
  bool drops_family = false;
  uint64_t oldest_log = 0;
  uint64_t next_file = 0;
  // How many more edits must follow before this one counts.
  uint64_t rest_of_group = 0;
  std::vector<uint64_t> deleted_tables;
  Pairs new_tables;
  Pairs new_blobs;
  Pairs garbage_blobs;
};

Status LiveFiles::Feed(Bytes piece) {
  return splitter_.Feed(piece, [this](std::string_view record) { return Add(record); });
}

Status LiveFiles::Add(std::string_view record) {
  EditFields fields(record);
  const Edit edit(fields);
  if (fields.is_malformed()) {
    return Status::Damaged(
        "one of its records is malformed, or is of a newer RocksDB than SHIELD knows");
  }
  if (edit.rest_of_group > 0) {
    group_.emplace_back(record);
    return {};
  }
  for (const std::string& earlier : std::exchange(group_, {})) {
    fields = EditFields(earlier);
    Apply(Edit(fields));
  }
  Apply(edit);
  return {};
}

void LiveFiles::Apply(const Edit& edit) {
  oldest_log_ = std::max(oldest_log_, edit.oldest_log);
  next_file_ = std::max(next_file_, edit.next_file);
  if (edit.adds_family) {
    families_[edit.family] = {};
  } else if (edit.drops_family) {
    families_.erase(edit.family);
  }
  const auto found = families_.find(edit.family);
  if (found == families_.end()) {
    return;
  }
  Family& family = found->second;
  for (const uint64_t number : edit.deleted_tables) {
    family.tables.erase(number);
  }
  family.tables.insert(edit.new_tables.begin(), edit.new_tables.end());
  family.blob_files.insert(edit.new_blobs.begin(), edit.new_blobs.end());
  for (const auto& [number, count] : edit.garbage_blobs) {
    const auto file = family.blob_files.find(number);
    if (file != family.blob_files.end() && file->second > count) {
      file->second -= count;
    } else if (file != family.blob_files.end()) {
      family.blob_files.erase(file);
    }
  }
}

uint64_t LiveFiles::Family::OldestBlobFile() const {
  uint64_t oldest = UINT64_MAX;
  for (const auto& [table, blob_file] : tables) {
    oldest = blob_file == 0 ? oldest : std::min(oldest, blob_file);
  }
  return oldest;
}

bool LiveFiles::Contains(std::string_view name) const {
  const uint64_t number = TableNumber(name).value_or(0);
  return std::ranges::any_of(families_, [&](const auto& entry) {
    const Family& family = entry.second;
    return name.ends_with(".blob")
               ? family.blob_files.contains(number) && number >= family.OldestBlobFile()
               : family.tables.contains(number);
  });
}

std::vector<std::string> LiveFiles::Names() const {
  std::vector<std::string> names;
  for (const auto& [id, family] : families_) {
    for (const auto& [number, blob_file] : family.tables) {
      names.push_back(NumberedName(number, ".sst"));
    }
    for (auto file = family.blob_files.lower_bound(family.OldestBlobFile());
         file != family.blob_files.end(); ++file) {
      names.push_back(NumberedName(file->first, ".blob"));
    }
  }
  return names;
}

}  // namespace shield
