#include "integrity/log_survey.h"

#include <algorithm>
#include <ranges>

#include "fs/folders.h"

namespace shield {

using rocksdb::IOStatus;

Status LogSurvey::Log::TakeNote(NoteKind kind, std::string_view body) {
  Progress stated;
  if (kind == NoteKind::kPredecessor && TakeFields(&body, &stated)) {
    predecessor = stated;
  } else if (Digest proof{}; kind == NoteKind::kMembership && TakeFields(&body, &stated, &proof)) {
    manifest = std::max(manifest, stated);
    proof_of_membership = proof;
  }
  return {};
}

// One taking of the survey.
class LogSurvey::Pass {
 public:
  Pass(const Site& site, Strictness strictness, const Manifest& manifest, bool has_pins,
       const Record* record)
      : site_(site),
        strictness_(strictness),
        is_strict_(strictness == Strictness::kStrict),
        manifest_(manifest),
        has_pins_(has_pins),
        record_(record) {}

  // The numbers of all logs that are stored, or that something lists.
  IOStatus List(std::set<uint64_t>* stored, std::set<uint64_t>* all) const {
    std::vector<std::string> names;
    SHIELD_RETURN_IF_ERROR(ListFolder(site_.storage(), site_.wal_folder, &names));
    for (const std::string& name : names) {
      if (const std::optional<uint64_t> number = WalNumber(name);
          number && name == WalName(*number)) {
        stored->insert(*number);
      }
    }
    *all = *stored;
    if (record_ != nullptr) {
      std::ranges::copy(std::views::keys(record_->logs), std::inserter(*all, all->end()));
    } else if (has_pins_) {
      for (const auto& [name, pin] : manifest_.pins) {
        if (const std::optional<uint64_t> number = WalNumber(name)) {
          all->insert(*number);
        }
      }
    }
    return {};
  }

  // Reads on in a log that is not obsolete. `counts` is false for a leftover.
  IOStatus Read(uint64_t number, Log* log, bool* counts) const {
    const std::string path = site_.WalPath(number);
    const std::optional<Pin> listed = Listed(number);
    OpenedFile file;
    const IOStatus opened = ToIoStatus(path, site_.opener().ReadHeader(path, Buffered(), &file));
    SHIELD_RETURN_IF_ERROR(UnlessMissing(opened));
    *counts = listed.has_value();
    if (!opened.ok()) {
      *log = {.pin = {.id = listed.value_or(Pin()).id}};
      return !listed || MayBeMissing(number, *listed) ? IOStatus() : Lost(site_, path, *listed);
    }
    if (!listed) {
      SHIELD_RETURN_IF_ERROR(MayCount(number, file, counts));
      if (!*counts) {
        return {};
      }
    }
    const Pin expected = listed.value_or(
        Pin{.match = is_strict_ && !has_pins_ ? Pin::Match::kOlder : Pin::Match::kAny});
    SHIELD_RETURN_IF_ERROR(ReadContent(path, expected, &file, log));
    if (has_pins_ && !FindPin(manifest_.pins, WalName(number)) &&
        (log->length > 0 || !listed || listed->length > 0)) {
      SHIELD_RETURN_IF_ERROR(CheckMembership(number, log, counts));
      *counts = *counts || listed;
    }
    return CheckManifestsLength(number, *log);
  }

  // Power loss can take the end of a log and spare the next, unless that one was synced: RocksDB
  // syncs logs oldest first. Frames hold whole records, so RocksDB would replay across the gap.
  IOStatus CloseGaps(std::map<uint64_t, Log>* logs) const {
    for (auto& [number, log] : *logs) {
      if (!log.predecessor || log.pin.end == Pin::End::kExact ||
          !IsNeeded(log.predecessor->number)) {
        continue;
      }
      const auto earlier = logs->find(log.predecessor->number);
      const uint64_t found = earlier == logs->end() ? 0 : earlier->second.length;
      if (found >= log.predecessor->length) {
        continue;
      }
      if (site_.is_salvage() || (!log.scan.was_synced() && log.pin.length == 0)) {
        log.length = 0;
      } else if (is_strict_) {
        return site_.Mismatch(site_.WalPath(log.predecessor->number),
                              "the " + std::to_string(log.predecessor->length) + " bytes that " +
                                  WalName(number) + " shows were synced",
                              earlier == logs->end() ? "no file" : std::to_string(found));
      }
    }
    return {};
  }

  bool IsNeeded(uint64_t number) const {
    const auto pin = manifest_.pins.find(WalName(number));
    return number >= manifest_.live.oldest_log() &&
           (!has_pins_ || pin == manifest_.pins.end() || pin->second.end != Pin::End::kGone);
  }

 private:
  // What the manifest and the anchor together say of a log.
  std::optional<Pin> Listed(uint64_t number) const {
    const std::optional<Pin> pinned =
        has_pins_ ? FindPin(manifest_.pins, WalName(number)) : std::nullopt;
    if (record_ == nullptr) {
      return pinned;
    }
    const auto found = record_->logs.find(number);
    if (found == record_->logs.end()) {
      return std::nullopt;
    }
    const LogEntry& entry = found->second;
    Pin pin = pinned.value_or(Pin{.match = has_pins_ ? Pin::Match::kAnyWithId : Pin::Match::kId});
    pin.id = entry.id;
    pin.length = std::max(pin.length, entry.length);
    // A writer that was taken over may have added to both the log and its pins.
    return entry.end == LogEntry::End::kExact ? pin.WithExactly(entry.length) : pin;
  }

  // The manifest pins a log only once its name is durable, but the anchor does not wait for that.
  bool MayBeMissing(uint64_t number, const Pin& listed) const {
    return listed.length == 0 && (listed.end == Pin::End::kExact || manifest_.ends_in_copy_point ||
                                  !FindPin(manifest_.pins, WalName(number)));
  }

  // For a stored log that nothing lists.
  IOStatus MayCount(uint64_t number, const OpenedFile& file, bool* counts) const {
    const std::string path = site_.WalPath(number);
    const bool is_plaintext = file.header.state() == Header::State::kPlaintext;
    uint64_t size = 0;
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, file.stored->Size(&size)));
    const bool is_empty = !is_plaintext && size <= kHeaderBytes;
    if (record_ != nullptr) {
      return is_empty || number <= record_->retired
                 ? IOStatus()
                 : site_.Mismatch(path, "no such log", "one with content");
    }
    if (is_plaintext && site_.has_trusted_volume) {
      return {};
    }
    if (is_plaintext && (has_pins_ || (manifest_.is_of_pinned_version &&
                                       !site_.opener().settings().read_plaintext))) {
      return Unexpected(Status::Code::kDamaged, path, "no such log",
                        "an unencrypted one in a database that is encrypted",
                        "somebody put it there, so move it away");
    }
    *counts = !is_empty || (!has_pins_ && !HasHugeNumber(path));
    return {};
  }

  IOStatus ReadContent(const std::string& path, const Pin& expected, OpenedFile* file,
                       Log* log) const {
    if (is_strict_ || file->header.state() != Header::State::kUnfinished) {
      SHIELD_RETURN_IF_ERROR(UnlockPinned(site_, path, expected, file));
    }
    if (!log->scan.IsOf(*file)) {
      *log = {};
    }
    const bool is_exact = expected.end == Pin::End::kExact;
    const Scan::Visitor visitor{
        .data = [log](Bytes piece) { return log->records.Feed(piece); },
        .note = [log](NoteKind kind, std::string_view body) { return log->TakeNote(kind, body); }};
    if (const Status read =
            log->scan.Continue(*file, OnDamageIn(strictness_),
                               is_exact ? expected.length : UINT64_MAX, false, visitor);
        !read.ok()) {
      *log = {};
      return ToIoStatus(path, read);
    }
    if (log->scan.length() < expected.length) {
      return CutShort(site_, path, expected.length, log->scan.length());
    }
    const Header::State state = file->header.state();
    log->file = *file;
    log->pin = expected;
    if (state == Header::State::kPresent || expected.match > Pin::Match::kTokenOrPlaintext) {
      SHIELD_RETURN_IF_ERROR(PinAsFound(path, *file, &log->pin));
      log->pin.id = state == Header::State::kUnfinished ? expected.id : log->pin.id;
      log->pin.length = expected.length;
      log->pin.end = expected.end;
    }
    const uint64_t whole =
        state == Header::State::kPlaintext ? log->scan.length() : log->records.whole_length();
    log->length = is_exact ? expected.length : whole;
    return {};
  }

  IOStatus CheckMembership(uint64_t number, Log* log, bool* counts) const {
    const std::string path = site_.WalPath(number);
    Digest proof{};
    if (manifest_.secret && log->proof_of_membership) {
      SHIELD_RETURN_IF_ERROR(
          ToIoStatus(path, ProofOfMembership(*manifest_.secret, number, log->pin.token, &proof)));
      if (EqualInConstantTime(proof, *log->proof_of_membership)) {
        return {};
      }
    }
    // An open creates its first log before its manifest, and acknowledges no write until it has
    // both.
    if (log->pin.length == 0 && log->manifest == Progress{} &&
        (log->proof_of_membership || log->scan.length() == 0)) {
      log->length = 0;
      *counts = false;
      return {};
    }
    return site_.Mismatch(path, "only logs that go with " + ManifestName(manifest_.number),
                          "one of another database, or of another time");
  }

  IOStatus CheckManifestsLength(uint64_t number, const Log& log) const {
    // A log of exact length is of an earlier life, or of the database that this is a copy of.
    if (!has_pins_ || manifest_.ends_in_copy_point || log.pin.end == Pin::End::kExact ||
        log.manifest <= manifest_.progress()) {
      return {};
    }
    const auto described = [](const Progress& manifest) {
      return std::to_string(manifest.length) + " bytes of " + ManifestName(manifest.number);
    };
    return site_.Mismatch(
        site_.ManifestPath(manifest_.number),
        "the " + described(log.manifest) + " that " + WalName(number) + " follows",
        described(manifest_.progress()));
  }

  const Site& site_;
  const Strictness strictness_;
  const bool is_strict_;
  const Manifest& manifest_;
  const bool has_pins_;
  const Record* const record_;
};

std::optional<OpenedFile> LogSurvey::TakeOpened(uint64_t number) {
  const auto log = logs_.find(number);
  return log == logs_.end() ? std::nullopt : std::exchange(log->second.file, std::nullopt);
}

IOStatus LogSurvey::Take(const Site& site, Strictness strictness, const Manifest& manifest,
                         bool has_pins, const Record* record) {
  const Pass pass(site, strictness, manifest, has_pins, record);
  std::set<uint64_t> stored;
  std::set<uint64_t> all;
  SHIELD_RETURN_IF_ERROR(pass.List(&stored, &all));
  std::erase_if(logs_, [&all](const auto& log) { return !all.contains(log.first); });
  std::vector<uint64_t> obsolete;
  std::vector<uint64_t> leftovers;
  // Newest first: by the time that a live writer starts a log, the one before it is complete.
  for (const uint64_t number : std::views::reverse(all)) {
    bool counts = false;
    if (pass.IsNeeded(number)) {
      SHIELD_RETURN_IF_ERROR(pass.Read(number, &logs_[number], &counts));
    }
    if (counts) {
      continue;
    }
    logs_.erase(number);
    if (stored.contains(number)) {
      (number < manifest.live.oldest_log() ? obsolete : leftovers).push_back(number);
    }
  }
  SHIELD_RETURN_IF_ERROR(pass.CloseGaps(&logs_));
  needed_.clear();
  for (const auto& [number, log] : logs_) {
    needed_[WalName(number)] = log.pin.WithExactly(log.length);
  }
  obsolete_ = std::move(obsolete);
  leftovers_ = std::move(leftovers);
  return {};
}

}  // namespace shield
