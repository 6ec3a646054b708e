#include "format/header.h"

#include <algorithm>

#include "crypto/primitives.h"

namespace shield {
namespace {

constexpr std::array<uint8_t, 8> kMagic = {0x89, 'S', 'H', 'I', 'E', 'L', 'D', '\n'};
constexpr size_t kSaltBytes = 32;
constexpr size_t kSectorBytes = 512;

constexpr size_t kVersionAt = 8;
constexpr size_t kCipherAt = 10;
constexpr size_t kLayoutAt = 11;
constexpr size_t kStoreLengthAt = 12;
constexpr size_t kNameLengthAt = 13;
constexpr size_t kKeyIdLengthAt = 14;
constexpr size_t kSaltAt = 16;
constexpr size_t kStoreAt = 48;
constexpr size_t kNameAt = 176;
constexpr size_t kKeyIdAt = 432;
constexpr size_t kInheritedTokenAt = 944;
constexpr size_t kHmacAt = 988;
constexpr size_t kChecksumAt = 1020;

Status Checksum(Bytes header, uint32_t* checksum) {
  Digest digest{};
  SHIELD_RETURN_IF_ERROR(Sha256(header.first(kChecksumAt), &digest));
  *checksum = Load<uint32_t>(digest.data());
  return {};
}

Status CheckLength(std::string_view what, std::string_view value, size_t limit) {
  if (value.empty() || value.size() > limit) {
    return Status::Unsupported(std::string(what) + " must have 1 to " + std::to_string(limit) +
                               " bytes, not " + std::to_string(value.size()));
  }
  return {};
}

Status DamagedHeader(std::string_view how) {
  return Status::Damaged("its header " + std::string(how) + "; restore the file from a backup");
}

}  // namespace

Status Header::Create(const Spec& spec, KeySource& key_source, const SaltSource& salts,
                      Header* header, FileKeys* keys) {
  SHIELD_RETURN_IF_ERROR(CheckLength("a store name", spec.store, kMaxStoreBytes));
  SHIELD_RETURN_IF_ERROR(CheckLength("a file name", spec.name, kMaxNameBytes));
  std::string key_id;
  Key data_key;
  SHIELD_RETURN_IF_ERROR(key_source.Issue(&key_id, &data_key));
  SHIELD_RETURN_IF_ERROR(CheckLength("a key id", key_id, kMaxKeyIdBytes));

  header->bytes_.fill(0);
  uint8_t* const out = header->bytes_.data();
  std::ranges::copy(kMagic, out);
  Store(out + kVersionAt, spec.version);
  out[kCipherAt] = static_cast<uint8_t>(spec.cipher);
  out[kLayoutAt] = static_cast<uint8_t>(spec.layout);
  out[kStoreLengthAt] = static_cast<uint8_t>(spec.store.size());
  out[kNameLengthAt] = static_cast<uint8_t>(spec.name.size());
  Store(out + kKeyIdLengthAt, static_cast<uint16_t>(key_id.size()));
  SHIELD_RETURN_IF_ERROR(salts({out + kSaltAt, kSaltBytes}));
  if (spec.id != nullptr) {
    std::ranges::copy(*spec.id, out + kSaltAt);
  }
  std::ranges::copy(AsBytes(spec.store), out + kStoreAt);
  std::ranges::copy(AsBytes(spec.name), out + kNameAt);
  std::ranges::copy(AsBytes(key_id), out + kKeyIdAt);

  Digest hmac{};
  SHIELD_RETURN_IF_ERROR(header->Derive(data_key, keys, &hmac));
  std::ranges::copy(hmac, out + kHmacAt);
  uint32_t checksum = 0;
  SHIELD_RETURN_IF_ERROR(Checksum(header->bytes_, &checksum));
  Store(out + kChecksumAt, checksum);
  header->state_ = State::kPresent;
  return {};
}

Status Header::Read(const Source& source, Header* header) {
  size_t size = 0;
  SHIELD_RETURN_IF_ERROR(source.ReadAt(0, header->bytes_, &size));
  return header->Parse(size);
}

Status Header::Parse(size_t size) {
  const Bytes stored = bytes().first(size);
  const size_t magic_size = std::min(size, kMagic.size());
  const bool has_magic =
      std::ranges::equal(stored.first(magic_size), Bytes(kMagic).first(magic_size));
  if (IsZero(stored.first(std::min(size, kSectorBytes))) ||
      (has_magic && (size < kHeaderBytes || IsZero(stored.subspan(kSectorBytes))))) {
    state_ = State::kUnfinished;
    return {};
  }
  state_ = State::kPlaintext;
  if (size < kHeaderBytes) {
    return {};
  }

  // The checksum is taken with the magic restored, to tell a damaged magic from a plaintext file.
  std::ranges::copy(kMagic, bytes_.begin());
  uint32_t checksum = 0;
  SHIELD_RETURN_IF_ERROR(Checksum(bytes_, &checksum));
  const bool checksum_holds = checksum == Load<uint32_t>(&bytes_[kChecksumAt]);
  if (!has_magic && !checksum_holds) {
    return {};
  }
  if (!has_magic || !checksum_holds) {
    return DamagedHeader("fails its checksum");
  }
  SHIELD_RETURN_IF_ERROR(CheckFields());
  state_ = State::kPresent;
  return {};
}

Status Header::CheckFields() const {
  const auto newer = [](std::string_view field, unsigned value) {
    return Status::Unsupported("it has " + std::string(field) + " " + std::to_string(value) +
                               ", so a newer SHIELD wrote it; upgrade SHIELD to read it");
  };
  if (const auto version = Load<uint16_t>(&bytes_[kVersionAt]);
      version < 1 || version > kPinnedVersion) {
    return newer("format version", version);
  }
  if (const auto cipher = static_cast<Cipher>(bytes_[kCipherAt]);
      cipher != Cipher::kAes256Gcm && cipher != Cipher::kChaCha20Poly1305) {
    return newer("cipher", bytes_[kCipherAt]);
  }
  if (layout() != Layout::kChunked && layout() != Layout::kLog) {
    return newer("layout", bytes_[kLayoutAt]);
  }
  const size_t store_size = bytes_[kStoreLengthAt];
  const size_t key_id_size = Load<uint16_t>(&bytes_[kKeyIdLengthAt]);
  if (store_size == 0 || store_size > kMaxStoreBytes || bytes_[kNameLengthAt] == 0 ||
      key_id_size == 0 || key_id_size > kMaxKeyIdBytes) {
    return DamagedHeader("has a field of an impossible length");
  }
  return {};
}

Status Header::Unlock(std::string_view expected_store, KeySource& key_source,
                      FileKeys* keys) const {
  if (store() != expected_store) {
    return {Status::Code::kKey, "it belongs to store '" + Printable(store()) +
                                    "', but shield.store is '" + Printable(expected_store) +
                                    "'; correct the setting or the path"};
  }
  Key data_key;
  SHIELD_RETURN_IF_ERROR(key_source.Resolve(key_id(), &data_key));
  Digest expected{};
  SHIELD_RETURN_IF_ERROR(Derive(data_key, keys, &expected));
  Digest stored{};
  std::ranges::copy(bytes().subspan(kHmacAt, stored.size()), stored.begin());
  if (!EqualInConstantTime(expected, stored)) {
    return DamagedHeader("was altered, or the key source gave another key for its id");
  }
  return OpenInheritedToken(keys);
}

Status Header::OpenInheritedToken(FileKeys* keys) const {
  const Bytes sealed = bytes().subspan(kInheritedTokenAt, sizeof(Token) + kTagBytes);
  if (IsZero(sealed)) {
    return {};
  }
  // No chunk has this nonce.
  Nonce nonce{};
  nonce.fill(0xff);
  std::unique_ptr<Aead> aead;
  SHIELD_RETURN_IF_ERROR(Aead::Create(keys->cipher, keys->content_key, &aead));
  return aead->Open(nonce, {}, sealed, keys->token.data())
             ? Status()
             : DamagedHeader("has a token that fails authentication");
}

bool Header::IsOfPinnedVersion() const {
  return state_ == State::kPresent && Load<uint16_t>(&bytes_[kVersionAt]) >= kPinnedVersion;
}

FileId Header::id() const {
  FileId id{};
  std::ranges::copy(bytes().subspan(kSaltAt, id.size()), id.begin());
  return id;
}

Status Header::Derive(const Key& data_key, FileKeys* keys, Digest* hmac) const {
  Secret<(2 * kKeyBytes) + sizeof(Token)> derived;
  SHIELD_RETURN_IF_ERROR(HkdfSha256(data_key.Expose(), bytes().subspan(kSaltAt, kSaltBytes),
                                    "shield 1 file", derived.ExposeForWriting()));
  SHIELD_RETURN_IF_ERROR(
      HmacSha256(derived.Expose().first(kKeyBytes), bytes().first(kHmacAt), hmac));
  keys->id = id();
  keys->cipher = static_cast<Cipher>(bytes_[kCipherAt]);
  std::ranges::copy(derived.Expose().subspan(kKeyBytes, kKeyBytes),
                    keys->content_key.ExposeForWriting().begin());
  std::ranges::copy(derived.Expose().last(sizeof(Token)), keys->token.begin());
  std::copy_n(hmac->begin(), kTagBytes, keys->header_tag.begin());
  return {};
}

Layout Header::layout() const { return static_cast<Layout>(bytes_[kLayoutAt]); }

std::string_view Header::store() const {
  return AsText(bytes().subspan(kStoreAt, bytes_[kStoreLengthAt]));
}

std::string_view Header::name() const {
  return AsText(bytes().subspan(kNameAt, bytes_[kNameLengthAt]));
}

std::string_view Header::key_id() const {
  return AsText(bytes().subspan(kKeyIdAt, Load<uint16_t>(&bytes_[kKeyIdLengthAt])));
}

}  // namespace shield
