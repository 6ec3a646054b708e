#include "standalone/key_text.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>

namespace shield {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr size_t kBase64Digits = 43;

// What is left without byte order marks and white space, or nothing if that is too long for a key.
class Digits {
 public:
  explicit Digits(Bytes content) {
    const std::string_view text = AsText(content);
    const bool utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
    const size_t mark = text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
    for (const uint8_t byte : content.subspan(utf16 ? 2 : mark)) {
      if (byte == ' ' || (byte >= '\t' && byte <= '\r') || (utf16 && byte == 0)) {
        continue;
      }
      if (size_ == digits_.Expose().size()) {
        size_ = 0;
        return;
      }
      digits_.ExposeForWriting()[size_++] = byte;
    }
  }

  size_t size() const { return size_; }

  bool FromHex(Key* key) const {
    const Bytes digits = digits_.Expose();
    for (size_t i = 0; i + 1 < size_; i += 2) {
      const int high = OPENSSL_hexchar2int(digits[i]);
      const int low = OPENSSL_hexchar2int(digits[i + 1]);
      if (high < 0 || low < 0) {
        return false;
      }
      key->ExposeForWriting()[i / 2] = static_cast<uint8_t>((high * 16) + low);
    }
    return true;
  }

  bool FromBase64(Key* key) {
    const MutableBytes digits = digits_.ExposeForWriting();
    const bool padded = size_ == kBase64Digits + 1 && digits[kBase64Digits] == '=';
    if ((size_ != kBase64Digits && !padded) || AsText(digits).find('=') < kBase64Digits) {
      return false;
    }
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
    digits[kBase64Digits] = '=';
    Secret<kKeyBytes + 1> decoded;
    const int size =
        EVP_DecodeBlock(decoded.ExposeForWriting().data(), digits.data(), kBase64Digits + 1);
    std::ranges::copy(decoded.Expose().first(kKeyBytes), key->ExposeForWriting().begin());
    return size == kKeyBytes + 1;
  }

 private:
  Secret<2 * kKeyBytes> digits_;
  size_t size_ = 0;
};

// Whether it has the shape of UTF-8 without control characters, as a passphrase would.
bool LooksLikeText(Bytes content) {
  int continuations = 0;
  for (const uint8_t byte : content) {
    const int ones = std::countl_one(byte);
    const bool control =
        (byte < ' ' && byte != '\t' && byte != '\r' && byte != '\n') || byte == 127;
    if (control || ones > 4 || (ones == 1) != (continuations > 0)) {
      return false;
    }
    continuations = ones == 1 ? continuations - 1 : std::max(0, ones - 1);
  }
  return continuations == 0;
}

// The length alone says what to drop, whatever the key's own first and last bytes are.
bool FromRaw(Bytes content, Key* key) {
  const size_t start = content.size() >= kKeyBytes + kUtf8Mark.size() ? kUtf8Mark.size() : 0;
  if (content.size() < kKeyBytes || LooksLikeText(content) ||
      (start > 0 && !AsText(content).starts_with(kUtf8Mark))) {
    return false;
  }
  std::ranges::copy(content.subspan(start, kKeyBytes), key->ExposeForWriting().begin());
  const std::string_view ending = AsText(content.subspan(start + kKeyBytes));
  return ending.empty() || ending == "\n" || ending == "\r\n";
}

}  // namespace

Status KeyFile::Read(std::string_view setting, const std::string& path) {
  const MutableBytes room = content_.ExposeForWriting();
  const int fd = TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  ssize_t got = fd < 0 ? -1 : 1;
  for (size_ = 0; got > 0 && size_ < room.size(); size_ += std::max<ssize_t>(got, 0)) {
    got = TEMP_FAILURE_RETRY(read(fd, &room[size_], room.size() - size_));
  }
  const int error = errno;
  if (fd >= 0) {
    close(fd);
  }
  if (got != 0) {
    return {Status::Code::kKey,
            "the file in " + std::string(setting) + " cannot be read: " +
                (got < 0 ? std::generic_category().message(error) : "it is too long for a key")};
  }
  return {};
}

Status ParseInstanceKey(Bytes content, Key* key) {
  Digits digits(content);
  if ((digits.size() == 2 * kKeyBytes && digits.FromHex(key)) || digits.FromBase64(key) ||
      FromRaw(content, key)) {
    return {};
  }
  return {Status::Code::kKey,
          "the instance key is not 256 bits; give 32 random bytes, raw or as 64 hexadecimal digits "
          "or in base64. 'openssl rand -hex 32' makes a key"};
}

Status ParseEncfsKey(Bytes content, Key* key, size_t* size) {
  const Digits digits(content);
  *size = digits.size() / 2;
  if (digits.size() >= 32 && digits.size() % 16 == 0 && digits.FromHex(key)) {
    return {};
  }
  return {Status::Code::kKey,
          "the encfs key is not 32, 48 or 64 hexadecimal digits; give Pegasus's server_key"};
}

}  // namespace shield
