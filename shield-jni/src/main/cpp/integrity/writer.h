#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "anchor/epoch.h"
#include "fs/io_status.h"
#include "integrity/live_logs.h"
#include "integrity/stored_files.h"
#include "integrity/survey.h"
#include "integrity/view.h"

namespace shield {

// The error for a change that RocksDB never makes to the files of an open database.
inline rocksdb::IOStatus WrittenOnce(const std::string& path) {
  return NotSupported(path, "a file of an open database is written once, by RocksDB");
}

// One life of a database. It keeps the pins and the anchor's record in step with the files, and is
// the view of every instance in this process meanwhile.
class Writer final : public View {
 public:
  using Change = std::function<IOStatus()>;

  // Surveys a locked folder, adopts it if need be, and takes the anchor's epoch. It must
  // descend from what open instances have `followed`, since they will share this view.
  static IOStatus Start(const Site& site, const std::shared_ptr<const Copies>& copies,
                        const std::optional<Life>& followed, std::shared_ptr<Writer>* result);

  Writer(const Site& site, const Survey& survey, const Pin& manifest, const Pins& pins,
         const StoredFiles& stored, std::unique_ptr<Epoch> epoch);

  std::shared_ptr<const Site> site() const override { return site_; }
  IOStatus Current(bool must_descend, bool with_logs, uint64_t* manifest) override;
  // The manifest that CURRENT names, or 0.
  uint64_t manifest() const { return manifests_.current(); }
  IOStatus Logs(std::vector<std::string>* names) override;
  std::vector<std::string> KnownLogs() override { return logs_.Names(); }
  std::optional<Pin> Find(const std::string& name) override;
  bool Needs(const std::string& name) override;

  // Fails unless the folder may be changed.
  IOStatus Ready();
  // For a table, a blob file, a log or a manifest.
  IOStatus Create(const std::string& path, const rocksdb::FileOptions& options,
                  std::unique_ptr<rocksdb::FSWritableFile>* result);
  // `bring` renames or links a file to `path`. It must be `source`, if that is known.
  IOStatus BringIn(const std::string& path, const std::optional<Pin>& source, const Change& bring);
  // `remove` deletes the file, or renames it.
  IOStatus Remove(const std::string& path, bool is_archived, const Change& remove);
  // See fs/stored_size.h. `size` is left empty where the whole stored file is the answer.
  IOStatus StoredSize(const std::string& path, uint64_t length, std::optional<uint64_t>* size);
  // A name whose number makes RocksDB write a manifest that it would otherwise skip, or none.
  std::optional<std::string> Decoy() const;
  // Pins and anchors a close.
  IOStatus Finish();

  // For instances that outlive it. It is empty if this life has written no manifest.
  std::optional<Life> life() const;
  Pins pins() const { return book_.All(); }

 private:
  class LogOfLife;
  class ManifestOfLife;

  static IOStatus TryToStart(const Site& site, const std::shared_ptr<const Copies>& copies,
                             const std::optional<Life>& followed, std::shared_ptr<Writer>* result,
                             bool* lost_race);
  void NoteChecked(const std::string& name) override;
  IOStatus CheckNotFenced() const {
    return epoch_ == nullptr ? IOStatus() : epoch_->CheckNotFenced();
  }
  std::shared_ptr<Writer> Shared() { return std::static_pointer_cast<Writer>(shared_from_this()); }
  IOStatus Clear(const std::string& path);
  IOStatus SwitchManifest(const Change& rename);
  IOStatus PinOptions(const std::string& path, const Pin& pin, const Change& rename);

  const std::shared_ptr<const Site> site_;
  // Null without an anchor.
  const std::unique_ptr<Epoch> epoch_;
  PinBook book_;
  ManifestWriter manifests_;
  LiveLogs logs_;
  const uint64_t unused_number_;

  // What is done once, before the first change.
  std::once_flag first_change_;
  IOStatus readiness_;
  std::vector<uint64_t> leftover_logs_;
  std::mutex mutex_;
  // The live tables that RocksDB has not opened.
  StoredFiles unchecked_;
  std::atomic<bool> has_migrated_ = false;
};

}  // namespace shield
