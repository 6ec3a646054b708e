#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace shield {

// A sum that many threads add to without sharing a cache line.
class Counter {
 public:
  void Add(uint64_t amount) {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t stripe = threads++ % kStripes;
    stripes_[stripe].sum.fetch_add(amount, std::memory_order_relaxed);
  }

  uint64_t Sum() const {
    uint64_t sum = 0;
    for (const Stripe& stripe : stripes_) {
      sum += stripe.sum.load(std::memory_order_relaxed);
    }
    return sum;
  }

 private:
  static constexpr size_t kStripes = 16;

  struct alignas(64) Stripe {
    std::atomic<uint64_t> sum = 0;
  };

  std::array<Stripe, kStripes> stripes_;
};

// The content that RocksDB has written to, and read from, encrypted files.
struct Traffic {
  Counter bytes_encrypted;
  Counter bytes_decrypted;
};

}  // namespace shield
