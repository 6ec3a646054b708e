// Real RocksDB on files that someone has changed. The expectations are those of
// docs/design/security.md.

#include <iostream>

#include "db/ledger.h"
#include "format/chunk.h"
#include "format/frame.h"
#include "fs/file_names.h"

namespace shield {
namespace {

using Files = std::map<std::string, std::string>;

constexpr uint64_t kWrites = 420;

enum class Change : uint8_t { kFlip, kCut, kExtend, kReorder, kSplice, kSwap, kOlder, kPlaintext };
constexpr uint64_t kChanges = 8;

// A cleanly closed database with every kind of file, and copies to take parts from.
class Tampering : public testing::Test {
 protected:
  void SetUp() override {
    options.enable_blob_files = true;
    options.min_blob_size = 600;
    options.disable_auto_compactions = true;
    options.write_buffer_size = 1 << 20;
    Build(&twin, &older);
    Build(&genuine, &older);
  }

  void Build(Files* closed, Files* earlier) const {
    const auto disk = std::make_shared<Disk>();
    Ledger ledger(disk, options);
    ASSERT_OK(ledger.Open());
    for (uint64_t number = 0; number < kWrites; ++number) {
      ASSERT_OK(ledger.Write(number, number % 10 == 0));
      if (number == 100 || number == 200 || number == 300) {
        ASSERT_OK(ledger.Flush());
      }
      if (number == 250 || number == 350) {
        earlier->merge(disk->Files());
      }
    }
    ASSERT_OK(ledger.Close());
    *closed = disk->Files();
  }

  std::string AnyPath() { return std::next(genuine.begin(), Pick(genuine.size()))->first; }
  ptrdiff_t Pick(size_t bound) { return static_cast<ptrdiff_t>(dice.Below(bound)); }

  // Returns the file unchanged if the change does not apply to it.
  std::string Changed(const std::string& path, Change change) {
    std::string bytes = genuine.at(path);
    const size_t at = dice.Below(bytes.size());
    const size_t unit = IsWriteOnce(path) ? kSealedChunkBytes : 4 * dice.Between(1, 200);
    const size_t units = (bytes.size() - kHeaderBytes) / unit;
    const auto any_unit = [&] { return kHeaderBytes + (unit * dice.Below(std::max(units, 1UL))); };
    switch (change) {
      case Change::kFlip:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << dice.Below(8)));
        return bytes;
      case Change::kCut:
        return bytes.substr(0, dice.OneIn(2) ? at : any_unit());
      case Change::kExtend:
        return bytes + (dice.OneIn(2) ? dice.Text(unit) : bytes.substr(any_unit(), unit));
      case Change::kReorder:
        if (const size_t a = any_unit(), b = any_unit(); a != b) {
          std::swap_ranges(&bytes[a], &bytes[a + unit], &bytes[b]);
        }
        return bytes;
      case Change::kSplice:
        if (const size_t start = any_unit(); start + unit <= twin.at(path).size()) {
          bytes.replace(start, unit, twin.at(path), start, unit);
        }
        return bytes;
      case Change::kSwap:
        return dice.OneIn(2) ? genuine.at(AnyPath()) : twin.at(path);
      case Change::kOlder:
        return older.contains(path) ? older.at(path) : bytes;
      default:
        EncryptingFileSystem files(DiskWith(path, bytes), TestSettings());
        EXPECT_OK(ReadFile(files, path, &bytes));
        return bytes;
    }
  }

  std::shared_ptr<Disk> DiskWith(const std::string& changed, const std::string& content) const {
    auto disk = std::make_shared<Disk>();
    for (const auto& [path, bytes] : genuine) {
      disk->Put(path, path == changed ? content : bytes);
    }
    return disk;
  }

  static bool IsWriteOnce(const std::string& path) {
    return KindOf(path) == FileKind::kTable || KindOf(path) == FileKind::kBlob;
  }

  // Whether reading the whole file must fail.
  bool MustFailToRead(const std::string& path, Change change, const std::string& bytes) const {
    if (change == Change::kSwap || change == Change::kOlder) {
      return false;
    }
    if (IsWriteOnce(path) || change == Change::kPlaintext) {
      return true;
    }
    // In a log, anything that the seal still vouches for.
    const std::string& before = genuine.at(path);
    return bytes.size() == before.size() &&
           bytes.ends_with(std::string_view(before).substr(before.size() - (2 * kMarkFrameBytes)));
  }

  Dice dice{4};
  rocksdb::Options options = Ledger::SmallOptions();
  Files genuine;
  Files older;
  // The same writes in another database of the same store.
  Files twin;
};

TEST_F(Tampering, NeverGivesAWrongValueAndFailsWhereverThatIsPromised) {
  options.create_if_missing = false;
  options.create_missing_column_families = false;
  int errors = 0;
  const int changes = QuickOrLong(600, 10000);
  for (int done = 0; done < changes;) {
    const std::string path = AnyPath();
    const auto change = static_cast<Change>(dice.Below(kChanges));
    const std::string bytes = Changed(path, change);
    if (bytes == genuine.at(path)) {
      continue;
    }
    SCOPED_TRACE("change " + std::to_string(done++) + " of kind " +
                 std::to_string(static_cast<int>(change)) + " to " + path);

    std::string content;
    EncryptingFileSystem files(DiskWith(path, bytes), TestSettings());
    const bool unreadable = !ReadFile(files, path, &content).ok();
    ASSERT_TRUE(unreadable || !MustFailToRead(path, change, bytes));

    Ledger ledger(DiskWith(path, bytes), options);
    uint64_t count = 0;
    bool prefix = false;
    rocksdb::Status status = ledger.Open();
    if (status.ok()) {
      status = ledger.Count(&count, &prefix);
    }
    errors += status.ok() ? 0 : 1;
    const FileKind kind = KindOf(path);
    if (unreadable && (kind == FileKind::kWal || kind == FileKind::kManifest)) {
      ASSERT_FALSE(status.ok());
    }
    if (kind == FileKind::kTable && change == Change::kSwap) {
      ASSERT_FALSE(status.ok());
    }
    if (status.ok()) {
      ASSERT_TRUE(prefix);
      ASSERT_EQ(count, kWrites);
    }
    ASSERT_FALSE(HasFailure());
  }
  std::cout << "Made " << changes << " changes, of which " << errors << " failed the database\n";
}

}  // namespace
}  // namespace shield
