// A secondary instance whose catch-up meets a failure at each of its steps.

#include "db/ledger.h"
#include "fs/file_names.h"
#include "fs/layer.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

// Fails one of the calls that are counted.
struct Countdown {
  bool IsDue() { return --calls == 0; }

  std::atomic<int> calls = 0;
};

class FailingOnceKeys final : public KeySource {
 public:
  explicit FailingOnceKeys(Countdown* countdown) : countdown_(countdown) {}

  Status Issue(std::string* id, Key* key) override { return keys_.Issue(id, key); }
  Status Resolve(std::string_view id, Key* key) override {
    return countdown_->IsDue() ? Status(Status::Code::kUnavailable, "one failed call")
                               : keys_.Resolve(id, key);
  }

 private:
  Countdown* const countdown_;
  TestKeys keys_;
};

class FailingOnceStorage final : public Layer {
 public:
  FailingOnceStorage(const std::shared_ptr<FileSystem>& target, Countdown* countdown)
      : Layer(target), countdown_(countdown) {}

  const char* Name() const override { return "FailingOnceStorage"; }
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override {
    return countdown_->IsDue() ? IOStatus::IOError("EIO")
                               : target()->NewRandomAccessFile(path, options, result, dbg);
  }
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override {
    return countdown_->IsDue() ? IOStatus::IOError("EIO")
                               : target()->GetChildren(folder, options, names, dbg);
  }

 private:
  Countdown* const countdown_;
};

enum class Failing : bool { kKeys, kStorage };
enum class WriterIs : bool { kElsewhere, kInThisProcess };

class CatchUp : public testing::TestWithParam<std::tuple<Failing, WriterIs, bool>> {};

TEST_P(CatchUp, GetsOverAnOutageAndIsNeverWrongAfterAnyOtherFailure) {
  const auto [failing, writer_is, switches_manifests] = GetParam();
  rocksdb::Options options = Ledger::SmallOptions();
  options.disable_auto_compactions = true;
  options.write_buffer_size = 8U << 20U;
  options.max_manifest_file_size = switches_manifests ? 1 : 1 << 20;
  options.max_manifest_space_amp_pct = 0;
  Countdown countdown;
  Countdown never;
  int nth = 1;
  for (; !HasFailure(); ++nth) {
    SCOPED_TRACE("call " + std::to_string(nth));
    const auto disk = std::make_shared<Disk>();
    EncryptionSettings settings;
    settings.key_source =
        std::make_shared<FailingOnceKeys>(failing == Failing::kKeys ? &countdown : &never);
    const auto files = NewStack(std::make_shared<FailingOnceStorage>(
                                    disk, failing == Failing::kStorage ? &countdown : &never),
                                settings);
    Ledger writer(options, writer_is == WriterIs::kElsewhere ? NewStack(disk) : files);
    Ledger secondary(options, files);
    ASSERT_OK(writer.Open());
    ASSERT_OK(secondary.OpenAsSecondary());
    uint64_t written = 0;
    for (; written < 5; ++written) {
      ASSERT_OK(writer.Write(written, false));
      ASSERT_OK(written < 3 ? writer.Flush() : rocksdb::Status());
    }
    ASSERT_OK(writer.db().CompactRange({}, nullptr, nullptr));
    ASSERT_OK(writer.Write(written++, false));
    ASSERT_OK(writer.db().PauseBackgroundWork());

    countdown.calls = nth;
    secondary.db().TryCatchUpWithPrimary().PermitUncheckedError();
    if (countdown.calls.exchange(0) > 0) {
      break;
    }
    ASSERT_OK(writer.db().ContinueBackgroundWork());
    // The other family is left as the failed catch-up has left it.
    ASSERT_OK(switches_manifests ? writer.db().Flush({}) : rocksdb::Status());
    if (const rocksdb::Status again = secondary.db().TryCatchUpWithPrimary();
        again.ok() || failing == Failing::kKeys) {
      ASSERT_OK(again);
      uint64_t count = 0;
      bool prefix = false;
      EXPECT_OK(secondary.Count(&count, &prefix));
      EXPECT_TRUE(prefix);
      EXPECT_EQ(count, written);
    }
  }
  EXPECT_GT(nth, 3);
}

TEST(AfterACatchUp, TheWritersOwnFailureToReadItsLogsIsNotHeldAgainstTheSecondary) {
  Countdown countdown;
  const auto files =
      NewStack(std::make_shared<FailingOnceStorage>(std::make_shared<Disk>(), &countdown));
  Ledger writer(Ledger::SmallOptions(), files);
  Ledger secondary(Ledger::SmallOptions(), files);
  ASSERT_OK(writer.Open());
  ASSERT_OK(writer.Write(0, false));
  ASSERT_OK(secondary.OpenAsSecondary());
  for (int nth = 1; nth <= 4; ++nth) {
    ASSERT_OK(secondary.db().TryCatchUpWithPrimary());
    countdown.calls = nth;
    std::unique_ptr<rocksdb::TransactionLogIterator> updates;
    writer.db().GetUpdatesSince(1, &updates).PermitUncheckedError();
    EXPECT_TRUE(countdown.calls.exchange(0) <= 0 || nth > 2);
  }
  EXPECT_OK(secondary.db().TryCatchUpWithPrimary());
}

INSTANTIATE_TEST_SUITE_P(AtEachCall, CatchUp,
                         testing::Combine(testing::Values(Failing::kKeys, Failing::kStorage),
                                          testing::Values(WriterIs::kElsewhere,
                                                          WriterIs::kInThisProcess),
                                          testing::Bool()));

}  // namespace
}  // namespace shield
