#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "crypto/aead.h"
#include "format/io.h"
#include "format/key_source.h"

// The file header of docs/design/formats/files.md.
namespace shield {

inline constexpr size_t kHeaderBytes = 1024;
inline constexpr size_t kMaxStoreBytes = 128;
inline constexpr size_t kMaxNameBytes = 255;
inline constexpr size_t kMaxKeyIdBytes = 512;

// From this version on, a database's files vouch for each other. The layouts are those of
// version 1.
inline constexpr uint16_t kPinnedVersion = 2;

enum class Layout : uint8_t { kChunked = 1, kLog = 2 };

// The first half of the file salt. Only a copy under a new key shares it with a file.
using FileId = std::array<uint8_t, 16>;

// A secret that tells a file from all others. Only a copy under a new key shares it with a file,
// and only a holder of the file's key can learn it from the file.
using Token = std::array<uint8_t, 16>;

// What a header says, and what its key unlocks.
struct FileKeys {
  Cipher cipher = Cipher::kAes256Gcm;
  Key content_key;
  // What a log's first mark chains to.
  Tag header_tag{};
  FileId id{};
  Token token{};
};

class Header {
 public:
  enum class State : uint8_t {
    kPlaintext,   // Not a SHIELD file.
    kUnfinished,  // What a crash leaves of a file that was being created.
    kPresent,     // Well formed; not authentic until Unlock succeeds.
  };

  struct Spec {
    Cipher cipher;
    Layout layout;
    std::string_view store;
    std::string_view name;
    uint16_t version = kPinnedVersion;
    // That of the file which this one replaces. Null for a new one.
    const FileId* id = nullptr;
  };

  // Makes the header of a new file under a fresh key.
  static Status Create(const Spec& spec, KeySource& key_source, const SaltSource& salts,
                       Header* header, FileKeys* keys);

  // Needs no key. Fails if the header is damaged or of a newer format.
  static Status Read(const Source& source, Header* header);

  State state() const { return state_; }
  bool Has(Layout wanted) const { return state_ == State::kPresent && layout() == wanted; }

  // False for a file without a header too.
  bool IsOfPinnedVersion() const;

  // The rest requires State::kPresent.
  Status Unlock(std::string_view store, KeySource& key_source, FileKeys* keys) const;
  Bytes bytes() const { return bytes_; }
  Layout layout() const;
  std::string_view name() const;
  std::string_view key_id() const;
  FileId id() const;

 private:
  Status Parse(size_t size);
  Status CheckFields() const;
  Status Derive(const Key& data_key, FileKeys* keys, std::array<uint8_t, 32>* hmac) const;
  Status OpenInheritedToken(FileKeys* keys) const;
  std::string_view store() const;

  State state_ = State::kUnfinished;
  std::array<uint8_t, kHeaderBytes> bytes_{};
};

}  // namespace shield
