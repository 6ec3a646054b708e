#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "bytes.h"
#include "status.h"

// Hashing, key derivation and randomness, all from OpenSSL. Everything here is thread-safe.
namespace shield {

using Digest = std::array<uint8_t, 32>;

// For a process in which this copy of OpenSSL is SHIELD's alone: it then reads no configuration
// file, and is not torn down at exit under RocksDB's running threads. Call it before anything else.
Status InitPrivateOpenSsl();

Status Sha256(Bytes message, Digest* digest);
Status HmacSha256(Bytes key, Bytes message, Digest* digest);
Status HkdfSha256(Bytes key, Bytes salt, std::string_view info, MutableBytes output);
Status RandomBytes(MutableBytes output);
bool EqualInConstantTime(Bytes a, Bytes b);

// The error for an OpenSSL call that should never fail.
Status OpenSslFailure(std::string_view operation);

}  // namespace shield
