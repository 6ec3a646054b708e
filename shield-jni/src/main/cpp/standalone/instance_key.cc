#include "standalone/instance_key.h"

#include <algorithm>
#include <array>
#include <utility>

#include "crypto/aead.h"
#include "crypto/primitives.h"

namespace shield {
namespace {

class InstanceKey final : public KeySource {
 public:
  explicit InstanceKey(std::string store) : store_(std::move(store)) {}

  Status Derive(const Key& key) {
    const Digest no_salt{};
    SHIELD_RETURN_IF_ERROR(HkdfSha256(key.Expose(), no_salt, "shield 1 instance id",
                                      MutableBytes(origin_).subspan(1)));
    return HkdfSha256(key.Expose(), no_salt, "shield 1 instance wrap",
                      wrapping_.ExposeForWriting());
  }

  Status Issue(std::string* id, Key* key) override {
    Nonce nonce{};
    std::array<uint8_t, kWrappedBytes> wrapped{};
    std::unique_ptr<Aead> aead;
    SHIELD_RETURN_IF_ERROR(RandomBytes(nonce));
    SHIELD_RETURN_IF_ERROR(RandomBytes(key->ExposeForWriting()));
    SHIELD_RETURN_IF_ERROR(Aead::Create(Cipher::kAes256Gcm, wrapping_, &aead));
    SHIELD_RETURN_IF_ERROR(aead->Seal(nonce, AsBytes(Associated()), key->Expose(), wrapped.data()));
    id->assign(AsText(origin_)).append(AsText(nonce)).append(AsText(wrapped));
    return {};
  }

  Status Resolve(std::string_view id, Key* key) override {
    if (!id.starts_with(AsText(origin_))) {
      return {Status::Code::kKey,
              id.starts_with(static_cast<char>(kType))
                  ? "its key was issued under another instance key; check shield.key.file"
                  : "its key is from another type of source; set shield.agent, and run 'shield "
                    "agent' with that source"};
    }
    Nonce nonce{};
    const Bytes rest = AsBytes(id).subspan(origin_.size());
    std::unique_ptr<Aead> aead;
    SHIELD_RETURN_IF_ERROR(Aead::Create(Cipher::kAes256Gcm, wrapping_, &aead));
    if (rest.size() == nonce.size() + kWrappedBytes) {
      std::ranges::copy(rest.first(nonce.size()), nonce.begin());
      if (aead->Open(nonce, AsBytes(Associated()), rest.last(kWrappedBytes),
                     key->ExposeForWriting().data())) {
        return {};
      }
    }
    return {Status::Code::kKey,
            "its key was not issued for this store, or its id was altered; check shield.store"};
  }

 private:
  static constexpr uint8_t kType = 2;
  static constexpr size_t kWrappedBytes = kKeyBytes + kTagBytes;

  std::string Associated() const { return std::string(AsText(origin_)) + store_; }

  const std::string store_;
  std::array<uint8_t, 17> origin_{kType};
  Key wrapping_;
};

}  // namespace

Status NewInstanceKey(const Key& key, std::string store, std::shared_ptr<KeySource>* result) {
  const auto source = std::make_shared<InstanceKey>(std::move(store));
  SHIELD_RETURN_IF_ERROR(source->Derive(key));
  *result = source;
  return {};
}

}  // namespace shield
