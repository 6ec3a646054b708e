#include "fs/io_status.h"

#include <atomic>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace shield {
namespace {

std::atomic<uint64_t> damage_reports = 0;
thread_local std::atomic<uint64_t>* reports_of_thread = &damage_reports;

std::string_view ReasonName(Status::Code code) {
  switch (code) {
    case Status::Code::kKey:
      return "key";
    case Status::Code::kDamaged:
      return "damaged";
    case Status::Code::kPlaintext:
      return "plaintext";
    case Status::Code::kUnsupported:
      return "unsupported";
    case Status::Code::kClosed:
      return "closed";
    case Status::Code::kConflict:
      return "conflict";
    case Status::Code::kUnavailable:
      return "unavailable";
    case Status::Code::kRollback:
      return "rollback";
    default:
      return "io";
  }
}

std::string Describe(Status::Code code, std::string_view subject, std::string_view message) {
  return Tagged(ReasonName(code), std::string(subject) + ": " + std::string(message));
}

std::string EscapedPart(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '|' ? std::string_view("\\x7c") : std::string_view(&letter, 1);
  }
  return escaped;
}

}  // namespace

std::string Tagged(std::string_view reason, std::string_view text) {
  return "SHIELD[" + std::string(reason) + "] " + std::string(text);
}

rocksdb::IOStatus Unexpected(Status::Code code, std::string_view subject,
                             const std::string& expected, const std::string& found,
                             std::string_view remedy) {
  if (code != Status::Code::kRollback) {
    return ToIoStatus(subject, {code, "expected " + expected + ", but found " + found + "; " +
                                          std::string(remedy)});
  }
  return rocksdb::IOStatus::IOError(
      Tagged(ReasonName(code), EscapedPart(subject) + " | expected: " + EscapedPart(expected) +
                                   " | found: " + EscapedPart(found) +
                                   " | remedy: " + EscapedPart(remedy)));
}

Status FromIoStatus(const rocksdb::IOStatus& status) {
  return status.ok() ? Status() : Status(Status::Code::kIo, status.ToString(), status);
}

rocksdb::IOStatus ToIoStatus(std::string_view subject, const Status& status) {
  if (status.ok()) {
    return {};
  }
  if (const auto* cause = status.cause<rocksdb::IOStatus>()) {
    return *cause;
  }
  if (status.code() == Status::Code::kDamaged) {
    ++*reports_of_thread;
  }
  auto result = rocksdb::IOStatus::IOError(Describe(status.code(), subject, status.message()));
  // RocksDB gives up for good on other errors, and a key source can come back.
  result.SetRetryable(status.code() == Status::Code::kKey ||
                      status.code() == Status::Code::kUnavailable);
  return result;
}

uint64_t DamageReports() { return damage_reports; }

rocksdb::IOStatus Tentatively(const std::function<rocksdb::IOStatus()>& attempt) {
  std::atomic<uint64_t> held = 0;
  std::atomic<uint64_t>* const outer = std::exchange(reports_of_thread, &held);
  rocksdb::IOStatus status = attempt();
  reports_of_thread = outer;
  *outer += !status.ok() && held > 0 ? 1 : 0;
  return status;
}

rocksdb::IOStatus NotSupported(std::string_view subject, std::string_view message) {
  return rocksdb::IOStatus::NotSupported(Describe(Status::Code::kUnsupported, subject, message));
}

rocksdb::IOStatus SystemError(int error, std::string_view operation, std::string_view path) {
  const std::string context = "While " + std::string(operation) + " " + std::string(path);
  const std::string cause = std::generic_category().message(error);
  if (error == ENOSPC) {
    auto status = rocksdb::IOStatus::NoSpace(context, cause);
    status.SetRetryable(true);
    return status;
  }
  if (error == ENOENT) {
    return rocksdb::IOStatus::PathNotFound(context, cause);
  }
  return rocksdb::IOStatus::IOError(context, cause);
}

}  // namespace shield
