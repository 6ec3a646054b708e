#include "integrity/survey.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "integrity/stored_files.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

constexpr const char* kPinningManifest = "a manifest that pins its files";

// A database is adopted before anything of format 2 is written into it.
IOStatus CheckAllAreOlder(const Site& site, const std::string& manifest) {
  StoredFiles files{{"CURRENT", site.folder + "CURRENT"}};
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &files));
  for (const auto& [name, path] : files) {
    if (OpenedFile file;
        site.opener().ReadHeader(path, Buffered(), &file).ok() && file.header.IsOfPinnedVersion()) {
      return site.Mismatch(manifest,
                           std::string(kPinningManifest) + ", since " + name + " is in format 2",
                           "an older or unencrypted one");
    }
  }
  return {};
}

// 'shield encrypt' would make it genuine, so its error must not advise that.
IOStatus UnlessPlanted(const Site& site, const std::string& path, const IOStatus& status) {
  if (OpenedFile file; !status.ok() && site.opener().ReadHeader(path, Buffered(), &file).ok() &&
                       file.header.state() == Header::State::kPlaintext) {
    SHIELD_RETURN_IF_ERROR(CheckAllAreOlder(site, path));
  }
  return status;
}

}  // namespace

// A live writer may retire a file at any moment, but it first changes the record or the manifest.
// So a failure counts once those have stood still.
IOStatus Survey::Take(const Site& site, bool with_logs) {
  constexpr int kAttempts = 100;
  return Tentatively([&] {
    IOStatus status = TakeOnce(site, with_logs);
    for (int attempt = 1; attempt < kAttempts && !status.ok() && !status.GetRetryable();
         ++attempt) {
      const std::string before = seen_;
      status = TakeOnce(site, with_logs);
      if (seen_ == before) {
        break;
      }
    }
    return status;
  });
}

void Survey::StartOver() {
  life_.reset();
  can_continue_ = false;
  logs_.StartOver();
}

void Survey::Succeed(const std::optional<Life>& life, Pins pins) {
  life_ = life;
  earlier_pins_ = std::move(pins);
}

std::optional<Pin> Survey::PinOf(std::string_view name) const {
  if (has_database() && name == ManifestName(manifest_.number)) {
    return manifest_.pin;
  }
  for (const Pins* pins : {&logs_.needed(), has_pins_ ? &manifest_.pins : nullptr,
                           has_pins_ || !has_database() ? &earlier_pins_ : nullptr}) {
    if (pins != nullptr && pins->contains(name)) {
      return pins->find(name)->second;
    }
  }
  if (strictness_ == Strictness::kAsFound) {
    return Pin{.match = Pin::Match::kAny};
  }
  if (has_pins_ || !has_database()) {
    return std::nullopt;
  }
  if (const std::optional<uint64_t> table = TableNumber(name); table && has_format_1_pins_) {
    const auto found = manifest_.format_1_pins.find(*table);
    if (found == manifest_.format_1_pins.end()) {
      return std::nullopt;
    }
    return Pin{.id = found->second, .match = Pin::Match::kId};
  }
  return Pin{.match = Pin::Match::kOlder};
}

bool Survey::Needs(std::string_view name) const {
  if (const std::optional<uint64_t> log = WalNumber(name)) {
    const auto pin = manifest_.pins.find(name);
    return *log >= manifest_.live.oldest_log() && logs_.needed().contains(name) &&
           (pin == manifest_.pins.end() || pin->second.end != Pin::End::kGone);
  }
  return name == ManifestName(manifest_.number) || manifest_.live.Contains(name);
}

Lives Survey::lives() const {
  if (!life_) {
    return {};
  }
  Lives all = manifest_.earlier_lives;
  all.push_back(*life_);
  all.erase(all.begin(),
            all.end() - static_cast<ptrdiff_t>(std::min(all.size(), kMostEarlierLives)));
  return all;
}

IOStatus Survey::TakeOnce(const Site& site, bool with_logs) {
  const bool is_anchored = site.is_anchored() && strictness_ == Strictness::kStrict;
  if (is_anchored && site.name.empty()) {
    return ToIoStatus(site.folder,
                      Status::Unsupported("its anchor is shared, so it needs a name; pass one to "
                                          "applyTo, or with --anchor-name"));
  }
  if (is_anchored) {
    SHIELD_RETURN_IF_ERROR(site.settings.anchor->Read(site.name, &stored_.bytes));
  }
  seen_ = stored_.bytes;
  if (strictness_ == Strictness::kAsFound) {
    SHIELD_RETURN_IF_ERROR(TakeAsFound(site));
  } else {
    uint64_t current = 0;
    SHIELD_RETURN_IF_ERROR(
        UnlessPlanted(site, site.folder + "CURRENT", ReadCurrent(site, &current)));
    PutFields(&seen_, current);
    SHIELD_RETURN_IF_ERROR(is_anchored ? stored_.Select(site, current) : IOStatus());
    SHIELD_RETURN_IF_ERROR(current == 0 ? CheckNoDatabase(site) : ReadManifest(site, current));
  }
  return with_logs && has_database() ? logs_.Take(site, strictness_, manifest_, has_pins_,
                                                  is_anchored ? &stored_.record : nullptr)
                                     : IOStatus();
}

// The manifest that CURRENT names, or else the newest that holds anything.
IOStatus Survey::TakeAsFound(const Site& site) {
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder, &names));
  std::vector<uint64_t> numbers;
  for (const std::string& name : names) {
    if (const std::optional<uint64_t> number = ManifestNumber(name)) {
      numbers.push_back(*number);
    }
  }
  std::ranges::sort(numbers, std::greater());
  uint64_t current = 0;
  IOStatus failure = ReadCurrent(site, &current);
  if (current != 0) {
    numbers.insert(numbers.begin(), current);
  } else if (failure.ok()) {
    failure = CheckNoDatabase(site);
    if (failure.ok()) {
      return {};
    }
  }
  for (const uint64_t number : numbers) {
    // An outage must not make an older one count.
    if (failure.GetRetryable()) {
      break;
    }
    const IOStatus status = ReadManifest(site, number);
    if (status.ok()) {
      return {};
    }
    failure = failure.ok() || status.GetRetryable() ? status : failure;
  }
  return failure;
}

// RocksDB would start an empty database, and delete what it finds as garbage.
IOStatus Survey::CheckNoDatabase(const Site& site) {
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder, &names));
  is_being_destroyed_ = std::ranges::find(names, kDestroyedCurrent) != names.end();
  StoredFiles files;
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &files));
  for (const std::string& name : names) {
    if (ManifestNumber(name).value_or(0) > 1) {
      files[name] = name;
    }
  }
  if (life_ || (!files.empty() && !is_being_destroyed_)) {
    return site.Mismatch(site.folder + "CURRENT",
                         files.empty() ? "the database that is open"
                                       : "this file, since there is " + files.begin()->first,
                         "no file");
  }
  manifest_ = {};
  has_pins_ = false;
  can_continue_ = false;
  return {};
}

IOStatus Survey::ReadManifest(const Site& site, uint64_t number) {
  const std::string path = site.ManifestPath(number);
  const LogEntry* const entry =
      site.is_anchored() && strictness_ == Strictness::kStrict ? &stored_.manifest() : nullptr;
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(UnlessPlanted(
      site, path,
      OpenPinned(site, path,
                 entry == nullptr ? Pin{.match = Pin::Match::kAny}
                                  : Pin{.id = entry->id, .match = Pin::Match::kAnyWithId},
                 &file)));
  const uint64_t limit =
      entry != nullptr && entry->end == LogEntry::End::kExact ? entry->length : UINT64_MAX;
  const bool continues = std::exchange(can_continue_, false) && manifest_.scan.IsOf(file) &&
                         manifest_.scan.length() <= limit;
  Manifest next;
  Manifest& manifest = continues ? manifest_ : next;
  const IOStatus read = manifest.Read(path, file, OnDamageIn(strictness_), limit);
  PutFields(&seen_, manifest.scan.length(), static_cast<uint8_t>(manifest.is_of_pinned_version));
  SHIELD_RETURN_IF_ERROR(read);
  if (entry != nullptr && manifest.scan.length() < entry->length) {
    return CutShort(site, path, entry->length, manifest.scan.length());
  }
  bool has_pins = has_pins_;
  SHIELD_RETURN_IF_ERROR(continues ? IOStatus() : CheckManifest(site, &manifest, &has_pins));
  if (entry != nullptr) {
    SHIELD_RETURN_IF_ERROR(stored_.Authenticate(site, manifest.secret.value_or(Key())));
  }
  SHIELD_RETURN_IF_ERROR(CheckDescent(site, manifest));
  if (!continues) {
    if (has_pins_ && manifest_.pin.id != next.pin.id) {
      earlier_pins_ = std::move(manifest_.pins);
    }
    manifest_ = std::move(next);
    has_pins_ = has_pins;
  }
  can_continue_ = true;
  if (manifest_.is_of_pinned_version && manifest_.secret) {
    life_ = {.end = manifest_.progress()};
    return ToIoStatus(path, IdOfLife(*manifest_.secret, &life_->id));
  }
  return {};
}

IOStatus Survey::CheckManifest(const Site& site, Manifest* manifest, bool* has_pins) {
  const std::string path = site.ManifestPath(manifest->number);
  *has_pins = manifest->is_of_pinned_version && strictness_ == Strictness::kStrict;
  if (strictness_ == Strictness::kAsFound) {
    return manifest->live.has_records()
               ? IOStatus()
               : ToIoStatus(path, Status::Damaged("nothing is left of it; restore a backup"));
  }
  has_format_1_pins_ = site.is_anchored() || site.has_trusted_volume;
  if (has_format_1_pins_ && !manifest->secret) {
    return site.Mismatch(path, kPinningManifest,
                         "one that was copied, or written without protection");
  }
  if (!manifest->is_of_pinned_version) {
    return CheckAllAreOlder(site, path);
  }
  if (manifest->secret && manifest->least_length &&
      manifest->scan.length() >= *manifest->least_length) {
    return {};
  }
  std::optional<Pins> pins = copies_ == nullptr ? std::nullopt : copies_->Beside(manifest->pin);
  if (!pins) {
    return site.Mismatch(path, kPinningManifest,
                         "one that was cut, or whose copying was not finished");
  }
  manifest->pins = std::move(*pins);
  return {};
}

IOStatus Survey::CheckDescent(const Site& site, const Manifest& manifest) const {
  if (!life_) {
    return {};
  }
  Lives lives = manifest.earlier_lives;
  if (manifest.secret) {
    lives.push_back({.end = manifest.progress()});
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site.folder, IdOfLife(*manifest.secret, &lives.back().id)));
  }
  if (std::ranges::any_of(lives, [this](const Life& life) {
        return life.id == life_->id && life.end >= life_->end;
      })) {
    return {};
  }
  Site stale = site;
  stale.remedy =
      "if the database was replaced on purpose, close its read-only and secondary instances, and "
      "open them again";
  return stale.Mismatch(site.ManifestPath(manifest.number),
                        "a later state than the " + std::to_string(life_->end.length) +
                            " bytes of " + ManifestName(life_->end.number) + " that were read",
                        "an earlier one, or another database");
}

}  // namespace shield
