// One seeded run, with a fault in its middle, on stock RocksDB and on SHIELD.

#include <rocksdb/convenience.h>

#include <thread>

#include "db/ledger.h"
#include "fixtures/memory_anchor.h"
#include "fixtures/nonce_audit.h"
#include "fs/file_names.h"

namespace shield {
namespace {

using Operation = Disk::Operation;
using rocksdb::IOStatus;

// The last two are outages, which stock RocksDB cannot have.
enum class Fault : uint8_t { kFullDisk, kPassingError, kHardError, kKeys, kAnchor };

// Each step is over before the next begins, so that both sides meet the fault in the same one.
class FaultyRun {
 public:
  FaultyRun(uint64_t seed, Fault fault, bool is_encrypted) : dice_(seed), fault_(fault) {
    rocksdb::Options options = Ledger::SmallOptions();
    options.write_buffer_size = 8U << 20U;
    options.disable_auto_compactions = true;
    options.bgerror_resume_retry_interval = 1000;
    options.atomic_flush = dice_.OneIn(2);
    options.enable_blob_files = dice_.OneIn(3);
    options.max_manifest_file_size = dice_.OneIn(3) ? 500 : 1 << 20;
    const bool is_anchored = dice_.OneIn(3) || fault == Fault::kAnchor;
    const auto process = [&] {
      EncryptionSettings settings;
      settings.key_source = keys_;
      const AnchorSettings anchoring{.anchor = is_anchored ? anchor_ : nullptr,
                                     .patience = std::chrono::milliseconds(1)};
      return std::make_unique<Ledger>(options,
                                      is_encrypted ? NewStack(disk_, settings, anchoring) : disk_);
    };
    writer_ = process();
    secondary_ = process();
    reader_ = process();
  }

  // Returns whether the writer takes writes again, without being opened anew.
  bool Recovers() {
    EXPECT_OK(writer_->Open());
    EXPECT_OK(secondary_->OpenAsSecondary());
    for (uint64_t steps = dice_.Below(20); steps > 0; --steps) {
      EXPECT_OK(Step());
    }
    BeginFault();
    for (uint64_t steps = dice_.Between(1, 12); steps > 0 && Step().ok(); --steps) {
    }
    secondary_->db().TryCatchUpWithPrimary().PermitUncheckedError();
    disk_->SetHook(nullptr);
    keys_->down = anchor_->down = false;
    if (!Resume()) {
      return false;
    }
    for (int steps = 0; steps < 10; ++steps) {
      EXPECT_OK(Step());
    }
    return true;
  }

  // Each kind of instance has every acknowledged write. Only a secondary may say that it has not.
  void CheckInstances(bool secondary_may_refuse) {
    if (const rocksdb::Status caught_up = secondary_->db().TryCatchUpWithPrimary();
        caught_up.ok() || !secondary_may_refuse) {
      EXPECT_OK(caught_up);
      ExpectAllWrites(*secondary_, "secondary");
    }
    ExpectAllWrites(*writer_, "writer");
    ASSERT_OK(reader_->OpenReadOnly());
    ExpectAllWrites(*reader_, "read-only");
    writer_->Close().PermitUncheckedError();
    ASSERT_OK(writer_->Open());
    ExpectAllWrites(*writer_, "reopened");
  }

 private:
  rocksdb::Status Step() {
    const uint64_t choice = dice_.Below(10);
    if (choice == 0) {
      return writer_->db().CompactRange({}, nullptr, nullptr);
    }
    if (choice <= 2) {
      return choice == 1 ? writer_->Flush() : writer_->db().Flush({});
    }
    if (choice == 3) {
      secondary_->db().TryCatchUpWithPrimary().PermitUncheckedError();
      return {};
    }
    return Write(choice <= 5);
  }

  rocksdb::Status Write(bool sync) {
    rocksdb::Status status = writer_->Write(acknowledged_, sync);
    acknowledged_ += status.ok() ? 1 : 0;
    return status;
  }

  void BeginFault() {
    constexpr std::array kKinds{FileKind::kWal, FileKind::kManifest, FileKind::kTable};
    const uint64_t kind = dice_.Below(kKinds.size() + 1);
    const Operation failing =
        std::array{Operation::kAppend, Operation::kSync, Operation::kCreate}.at(dice_.Below(3));
    keys_->down = fault_ == Fault::kKeys;
    anchor_->down = fault_ == Fault::kAnchor;
    disk_->SetHook([=, fault = fault_](Operation operation, const std::string& path) {
      const bool is_hit = kind == kKinds.size() || KindOf(path) == kKinds.at(kind);
      if (!is_hit || fault >= Fault::kKeys ||
          operation != (fault == Fault::kFullDisk ? Operation::kAppend : failing)) {
        return IOStatus();
      }
      IOStatus status = fault == Fault::kFullDisk ? IOStatus::NoSpace() : IOStatus::IOError("EIO");
      status.SetRetryable(fault != Fault::kHardError);
      return status;
    });
  }

  // On a real disk, RocksDB calls Resume itself once there is room. It is busy while RocksDB
  // recovers by itself, and a flush at that time can stall stock RocksDB for good.
  bool Resume() {
    rocksdb::Status resumed = writer_->db().Resume();
    for (int attempt = 0; attempt < 20000 && resumed.IsBusy(); ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      resumed = writer_->db().Resume();
    }
    return resumed.ok() && Write(true).ok();
  }

  void ExpectAllWrites(Ledger& instance, const char* kind) const {
    uint64_t count = 0;
    bool prefix = false;
    EXPECT_OK(instance.Count(&count, &prefix, 1)) << kind;
    EXPECT_TRUE(prefix) << kind;
    EXPECT_GE(count, acknowledged_) << kind;
  }

  Dice dice_;
  const Fault fault_;
  const std::shared_ptr<Disk> disk_ = std::make_shared<Disk>();
  const std::shared_ptr<TestKeys> keys_ = std::make_shared<TestKeys>();
  const std::shared_ptr<MemoryAnchor> anchor_ = std::make_shared<MemoryAnchor>();
  std::unique_ptr<Ledger> writer_;
  std::unique_ptr<Ledger> secondary_;
  std::unique_ptr<Ledger> reader_;
  uint64_t acknowledged_ = 0;
};

class Faults : public testing::TestWithParam<Fault> {};

TEST_P(Faults, WhereverStockRecoversShieldDoesAndNoInstanceIsWrong) {
  const bool is_outage = GetParam() >= Fault::kKeys;
  // RocksDB sleeps for a second after many errors in the background.
  const int runs = GetParam() == Fault::kHardError ? QuickOrLong(12, 200) : QuickOrLong(40, 400);
  int stock_recoveries = 0;
  int own_recoveries = 0;
  for (int seed = 0; seed < runs && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const NonceAudit audit;
    const bool stock_recovers = is_outage || FaultyRun(seed, GetParam(), false).Recovers();
    FaultyRun run(seed, GetParam(), true);
    const bool recovers = run.Recovers();
    EXPECT_GE(recovers, stock_recovers);
    run.CheckInstances(!is_outage);
    EXPECT_EQ(NonceAudit::repeats(), 0);
    stock_recoveries += stock_recovers ? 1 : 0;
    own_recoveries += recovers ? 1 : 0;
  }
  std::cout << "Of " << runs << " runs, stock went on in " << stock_recoveries << " and SHIELD in "
            << own_recoveries << "\n";
  EXPECT_GT(stock_recoveries, 0);
}

INSTANTIATE_TEST_SUITE_P(AgainstStock, Faults,
                         testing::Values(Fault::kFullDisk, Fault::kPassingError, Fault::kHardError,
                                         Fault::kKeys, Fault::kAnchor));

}  // namespace
}  // namespace shield
