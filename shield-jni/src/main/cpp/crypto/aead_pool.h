#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

#include "crypto/aead.h"

namespace shield {

// Lends keyed cipher contexts to concurrent readers of one file, without a lock. It grows to the
// number of threads that really overlap, and a file that was only opened holds no context.
class AeadPool {
 public:
  AeadPool(Cipher cipher, const Key& key) : cipher_(cipher), key_(key) {}
  AeadPool(const AeadPool&) = delete;
  AeadPool& operator=(const AeadPool&) = delete;

  ~AeadPool() {
    for (auto& slot : idle_) {
      delete slot.load();
    }
  }

  Status Borrow(std::unique_ptr<Aead>* result) {
    for (auto& slot : idle_) {
      if (slot.load(std::memory_order_relaxed) == nullptr) {
        continue;
      }
      if (Aead* aead = slot.exchange(nullptr, std::memory_order_acquire)) {
        result->reset(aead);
        return {};
      }
    }
    return Aead::Create(cipher_, key_, result);
  }

  void Return(std::unique_ptr<Aead> aead) {
    if (uses_.load(std::memory_order_relaxed) < kUsesBeforeKeeping) {
      uses_.fetch_add(1, std::memory_order_relaxed);
      return;
    }
    Aead* const returned = aead.release();
    for (auto& slot : idle_) {
      Aead* empty = nullptr;  // NOLINT(misc-const-correctness): it must have the slot's type.
      if (slot.load(std::memory_order_relaxed) == nullptr &&
          slot.compare_exchange_strong(empty, returned, std::memory_order_release)) {
        return;
      }
    }
    delete returned;
  }

 private:
  static constexpr size_t kMaxIdleContexts = 32;
  // More than RocksDB's reads of a table's footer, properties, index and filter.
  static constexpr unsigned kUsesBeforeKeeping = 8;

  const Cipher cipher_;
  const Key key_;
  std::atomic<unsigned> uses_ = 0;
  std::array<std::atomic<Aead*>, kMaxIdleContexts> idle_{};
};

}  // namespace shield
