#include "fs/mapping.h"

#include <pthread.h>
#include <sys/mman.h>

#include <cerrno>

namespace shield {
namespace {

// A thread_local of a loaded library may allocate at its first use, which a handler must not.
pthread_key_t accessed_key;
struct sigaction earlier_action;

void PassOn(int signal, siginfo_t* info, void* context) {
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier_action, nullptr);
    static_cast<void>(raise(signal));
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

}  // namespace

std::unique_ptr<Mapping> Mapping::Create(const Descriptor& file, uint64_t offset, size_t size,
                                         int protection) {
  static const bool is_guarded = InstallHandler();
  if (!is_guarded) {
    errno = ENOTSUP;
    return nullptr;
  }
  void* const start =
      mmap(nullptr, size, protection, MAP_SHARED, file.get(), static_cast<off_t>(offset));
  return std::unique_ptr<Mapping>(
      start == MAP_FAILED ? nullptr
                          : new Mapping({static_cast<uint8_t*>(start), size}, protection));
}

Mapping::~Mapping() { munmap(bytes_.data(), bytes_.size()); }

bool Mapping::InstallHandler() {
  if (pthread_key_create(&accessed_key, nullptr) != 0 ||
      sigaction(SIGBUS, nullptr, &earlier_action) != 0) {
    return false;
  }
  // The earlier handler keeps its mask and its stack.
  struct sigaction action = earlier_action;
  action.sa_sigaction = OnBusError;
  action.sa_flags = SA_SIGINFO | (earlier_action.sa_flags & (SA_ONSTACK | SA_RESTART));
  return sigaction(SIGBUS, &action, nullptr) == 0;
}

void Mapping::SetAccessed(Mapping* mapping) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  pthread_setspecific(accessed_key, mapping);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void Mapping::OnBusError(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  auto* const mapping = static_cast<Mapping*>(pthread_getspecific(accessed_key));
  const bool is_fault = info->si_code > 0;
  if (mapping == nullptr || !is_fault || !mapping->GiveUp(info->si_addr)) {
    PassOn(signal, info, context);
  }
  errno = error;
}

// Plain memory takes the file's place, so that the access that was stopped can finish.
bool Mapping::GiveUp(const void* address) {
  if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bytes_.data()) >=
      bytes_.size()) {
    return false;
  }
  is_lost_.store(true);
  return mmap(bytes_.data(), bytes_.size(), protection_,
              MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

}  // namespace shield
