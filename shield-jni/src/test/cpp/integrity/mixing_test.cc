// The promise of docs/design/security.md: whatever is done to the files, a caller gets an error, or
// a state that one database as a whole has had.

#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>

#include "fs/file_names.h"
#include "integrity/specimens.h"

namespace shield {
namespace {

using Mode = Subject::Mode;

// A folder that someone has put together from specimens.
class Mixture {
 public:
  Mixture(const Siblings& siblings, size_t base, Dice& dice)
      : specimens_(siblings.specimens), base_(base), dice_(dice) {
    // Most changes come from one other moment, and so go together.
    const Specimen& donor = Another();
    std::set<std::string> paths;
    for (const Specimen* specimen : {&specimens_[base], &donor}) {
      for (const auto& [path, bytes] : specimen->files) {
        paths.insert(path);
      }
    }
    const uint64_t rarity = dice.Between(2, 2 * paths.size());
    const uint64_t kinds_from_donor = dice.OneIn(3) ? dice.Below(64) : 0;
    for (const std::string& path : paths) {
      Take(path, (kinds_from_donor >> static_cast<unsigned>(KindOf(path)) & 1U) != 0
                     ? donor
                     : specimens_[base]);
      // Logs and manifests are few, and have the most ways to go wrong.
      if (dice.OneIn(rarity) || (KindOf(path) <= FileKind::kManifest && dice.OneIn(6))) {
        Change(path, donor);
      }
    }
  }

  void PutOn(Disk& disk) const {
    for (const auto& [path, bytes] : disk.Files()) {
      if (!files.contains(path)) {
        EXPECT_OK(disk.DeleteFile(path, {}, nullptr));
      }
    }
    for (const auto& [path, bytes] : files) {
      disk.Put(path, bytes);
    }
  }

  // The writes that the files which are left show to have been durable.
  std::vector<Authors> Evidence() const {
    std::string current;
    const auto disk = std::make_shared<Disk>();
    PutOn(*disk);
    EncryptingFileSystem plain(disk, TestSettings());
    ReadFile(plain, "/db/CURRENT", &current).PermitUncheckedError();
    const auto manifest = evidence_.find("/db/" + current.substr(0, current.size() - 1));
    std::vector<Authors> all;
    for (const auto& [path, file] : evidence_) {
      // A sibling's log may have a number that is no longer asked for.
      if (manifest != evidence_.end() &&
          (path == manifest->first ||
           (WalNumber(path) && file.from->owner == manifest->second.from->owner))) {
        all.push_back(file.from->authors.substr(0, file.writes));
      }
    }
    return all;
  }

  StoredBytes files;
  bool has_flip = false;
  std::string story;

 private:
  struct Shown {
    const Specimen* from = nullptr;
    size_t writes = 0;
  };

  const Specimen& Another() {
    const size_t near = std::clamp<size_t>(base_ + dice_.Below(7), 3, specimens_.size() + 2) - 3;
    // The twin's specimens follow those of the first, and are as many.
    const auto twins = std::ranges::find(specimens_, 'b', &Specimen::owner);
    const size_t twin = (base_ + (twins - specimens_.begin())) % specimens_.size();
    return specimens_[std::array{near, near, twin, dice_.Below(specimens_.size())}.at(
        dice_.Below(4))];
  }

  void Take(const std::string& path, const Specimen& from) {
    files.erase(path);
    evidence_.erase(path);
    if (from.files.contains(path)) {
      files[path] = from.files.at(path);
      evidence_[path] = {&from, from.evidence.contains(path) ? from.evidence.at(path) : 0};
    }
    if (&from != &specimens_[base_]) {
      story += path + " as in " + std::to_string(&from - specimens_.data()) + "; ";
    }
  }

  void Change(const std::string& path, const Specimen& donor) {
    const uint64_t choice = dice_.Below(7);
    if (choice < 2 || !files.contains(path)) {
      Take(path, choice == 0 ? Another() : donor);
      return;
    }
    std::string& bytes = files.at(path);
    const size_t at =
        dice_.OneIn(6) ? dice_.Below(bytes.size())
                       : dice_.Between(std::min(kHeaderBytes, bytes.size() - 1), bytes.size() - 1);
    if (choice == 2) {
      // One bit cannot hide a write and the mark of its sync, so the evidence stands.
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << dice_.Below(8)));
      has_flip = true;
      story += path + " flipped at " + std::to_string(at) + "; ";
      return;
    }
    const std::map<std::string, size_t>& least = evidence_.at(path).from->least_evidence;
    evidence_.at(path).writes = choice > 4 && least.contains(path) ? least.at(path) : 0;
    if (choice == 3) {
      files.erase(path);
      story += path + " dropped; ";
    } else if (choice == 4) {
      const auto other =
          std::next(files.begin(), static_cast<ptrdiff_t>(dice_.Below(files.size())));
      bytes = other->second;
      story += path + " is " + other->first + "; ";
    } else {
      bytes.resize(at);
      story += path + " cut at " + std::to_string(at) + "; ";
    }
  }

  const std::vector<Specimen>& specimens_;
  const size_t base_;
  Dice& dice_;
  std::map<std::string, Shown> evidence_;
};

// All that the calls which read have said of a database.
class Findings {
 public:
  Findings(Subject& subject, size_t keys) : first_absent_(keys) {
    for (rocksdb::ColumnFamilyHandle* family : subject.families()) {
      Scan(subject.db(), family, keys);
      std::vector<std::string> names;
      for (size_t number = 0; number < keys; ++number) {
        std::string value;
        Note(number, subject.db().Get({}, family, names.emplace_back(Subject::Key(number)), &value),
             value);
      }
      std::vector<std::string> values;
      const std::vector<rocksdb::Status> statuses = subject.db().MultiGet(
          {}, std::vector(keys, family), {names.begin(), names.end()}, &values);
      for (size_t number = 0; number < keys; ++number) {
        Note(number, statuses[number], values[number]);
      }
    }
  }

  // Whether they are the first so many writes of `authors`.
  bool BeginLike(const Authors& authors) const {
    return std::ranges::all_of(found_, [&](const auto& record) {
      return record.first < std::min(first_absent_, authors.size()) &&
             record.second == Subject::Value(authors[record.first], record.first);
    });
  }

  bool Lack(const Authors& authors) const { return first_absent_ < authors.size(); }

  bool Contradict(const Authors& authors) const {
    return Lack(authors) || std::ranges::any_of(found_, [&](const auto& record) {
             return record.first < authors.size() && record.second[0] != authors[record.first];
           });
  }

  bool failed = false;

 private:
  void Scan(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family, size_t keys) {
    const std::unique_ptr<rocksdb::Iterator> entry(db.NewIterator({}, family));
    size_t next = 0;
    for (entry->SeekToFirst(); entry->Valid(); entry->Next(), ++next) {
      Note(next,
           entry->key() == Subject::Key(next) ? rocksdb::Status() : rocksdb::Status::NotFound(),
           entry->value().ToString());
    }
    Note(std::min(next, keys), entry->status().ok() ? rocksdb::Status::NotFound() : entry->status(),
         "");
  }

  void Note(size_t number, const rocksdb::Status& status, const std::string& value) {
    if (status.ok()) {
      found_.emplace(number, value);
    } else if (status.IsNotFound()) {
      first_absent_ = std::min(first_absent_, number);
    } else {
      failed = true;
    }
  }

  std::set<std::pair<size_t, std::string>> found_;
  size_t first_absent_;
};

class Mixing : public testing::Test {
 protected:
  void TryBeforeOpening(const Siblings& siblings, const Mixture& mixture, Mode mode) {
    const auto disk = std::make_shared<Disk>();
    mixture.PutOn(*disk);
    Subject subject(disk, siblings.options);
    if (const rocksdb::Status opened = subject.Open(mode); !opened.ok()) {
      ++errors;
      ASSERT_TRUE(disk->Files() == mixture.files)
          << "files were changed before " << opened.ToString();
      return;
    }
    const bool has_data = std::ranges::any_of(mixture.files, [](const auto& file) {
      return TableNumber(file.first) || WalNumber(file.first);
    });
    ASSERT_TRUE(mixture.files.contains("/db/CURRENT") || !has_data)
        << "an empty database took the place of one";
    const Findings findings = Read(siblings, subject);
    ASSERT_FALSE(mode == Mode::kWriter && findings.failed && !mixture.has_flip)
        << "a writer started on files that it should have refused";
    for (const Authors& durable : mixture.Evidence()) {
      ASSERT_FALSE(!findings.failed && findings.BeginLike(durable) && findings.Lack(durable))
          << "writes up to " << durable.size() << " were lost in silence";
    }
  }

  void TryWhileOpen(const Siblings& siblings, const Specimen& base, const Mixture& mixture,
                    Mode mode) {
    const auto disk = std::make_shared<Disk>();
    for (const auto& [path, bytes] : base.files) {
      disk->Put(path, bytes);
    }
    Subject subject(disk, siblings.options);
    ASSERT_OK(subject.Open(mode));
    mixture.PutOn(*disk);
    if (mode == Mode::kSecondary && !subject.db().TryCatchUpWithPrimary().ok()) {
      ++errors;
      return;
    }
    ASSERT_FALSE(Read(siblings, subject).Contradict(base.authors)) << "an open database went back";
  }

  Findings Read(const Siblings& siblings, Subject& subject) {
    const Findings findings(subject,
                            std::ranges::max(siblings.lineages, {}, &Authors::size).size() + 1);
    errors += findings.failed ? 1 : 0;
    EXPECT_TRUE(std::ranges::any_of(siblings.lineages, [&](const Authors& authors) {
      return findings.BeginLike(authors);
    })) << "no database ever held this";
    return findings;
  }

  int errors = 0;
};

TEST_F(Mixing, GivesAnErrorOrAStateThatOneWholeDatabaseHad) {
  constexpr int kMixturesOfEach = 100;
  const int mixtures = QuickOrLong(2000, 10000);
  for (int seed = 0; seed < mixtures / kMixturesOfEach && !HasFailure(); ++seed) {
    const Siblings siblings(seed);
    Dice dice(seed);
    for (int i = 0; i < kMixturesOfEach && !HasFailure(); ++i) {
      const size_t base = dice.Below(siblings.specimens.size());
      const Mixture mixture(siblings, base, dice);
      for (const Mode mode : {Mode::kWriter, Mode::kReadOnly, Mode::kSecondary}) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", mode " << static_cast<int>(mode)
                                        << ", specimen " << base << ": " << mixture.story);
        TryBeforeOpening(siblings, mixture, mode);
        SCOPED_TRACE("while it was open");
        if (dice.OneIn(2)) {
          TryWhileOpen(siblings, siblings.specimens[base], mixture, mode);
        }
      }
    }
  }
  std::cout << "Opened " << mixtures << " mixtures in each way, with " << errors << " errors\n";
}

}  // namespace
}  // namespace shield
