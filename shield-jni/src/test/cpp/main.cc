#include <gtest/gtest.h>

#include "crypto/primitives.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // As in the JNI library: OpenSSL must outlive RocksDB's threads.
  return shield::InitPrivateOpenSsl().ok() ? RUN_ALL_TESTS() : 1;
}
