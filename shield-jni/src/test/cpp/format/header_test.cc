#include "format/header.h"

#include "fixtures/checks.h"
#include "fixtures/memory_file.h"
#include "fixtures/test_keys.h"

namespace shield {
namespace {

std::string NewHeader() {
  MemoryFile file;
  FileKeys keys;
  EXPECT_OK(StartFile(Layout::kLog, file, &keys));
  return file.bytes;
}

Header::State StateOf(const std::string& bytes) {
  Header header;
  EXPECT_OK(Header::Read(*MemoryFile::Of(bytes), &header));
  return header.state();
}

TEST(Header, AnyFlippedByteIsDamageAndNotAWrongKey) {
  const std::string bytes = NewHeader();
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x40;
    Header header;
    EXPECT_EQ(Header::Read(*MemoryFile::Of(changed), &header).code(), Status::Code::kDamaged) << at;
  }
}

TEST(Header, EveryPrefixAndEachLostSectorIsUnfinished) {
  const std::string bytes = NewHeader();
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_EQ(StateOf(bytes.substr(0, size)), Header::State::kUnfinished) << size;
  }
  const std::string blank(512, '\0');
  EXPECT_EQ(StateOf(blank + bytes.substr(512)), Header::State::kUnfinished);
  EXPECT_EQ(StateOf(bytes.substr(0, 512) + blank), Header::State::kUnfinished);
}

TEST(Header, OtherFilesOfAnySizeArePlaintext) {
  for (const size_t size : {1, 16, 1023, 1024, 5000}) {
    EXPECT_EQ(StateOf(std::string(size, 'M')), Header::State::kPlaintext) << size;
  }
}

TEST(Header, FieldsFitUpToTheirLimitsAndNoFurther) {
  const auto create = [](size_t store, size_t name, size_t key_id) {
    TestKeys source(std::string(key_id - 17, 'k'));
    const std::string store_name(store, 's');
    Header header;
    FileKeys keys;
    SHIELD_RETURN_IF_ERROR(
        Header::Create({Cipher::kAes256Gcm, Layout::kLog, store_name, std::string(name, 'n')},
                       source, RandomBytes, &header, &keys));
    Header read;
    SHIELD_RETURN_IF_ERROR(
        Header::Read(*MemoryFile::Of(std::string(AsText(header.bytes()))), &read));
    return read.Unlock(store_name, source, &keys);
  };
  EXPECT_OK(create(128, 255, 512));
  EXPECT_EQ(create(129, 255, 512).code(), Status::Code::kUnsupported);
  EXPECT_EQ(create(128, 256, 512).code(), Status::Code::kUnsupported);
  EXPECT_EQ(create(128, 255, 513).code(), Status::Code::kUnsupported);
  EXPECT_EQ(create(0, 255, 512).code(), Status::Code::kUnsupported);
}

TEST(Header, AStoreNameFromStorageIsEscapedInTheError) {
  TestKeys source;
  Header header;
  FileKeys keys;
  ASSERT_OK(Header::Create({Cipher::kAes256Gcm, Layout::kLog, "a\n\x1b[2J", "name"}, source,
                           RandomBytes, &header, &keys));
  const Status status = header.Unlock("default", source, &keys);
  EXPECT_EQ(status.code(), Status::Code::kKey);
  EXPECT_NE(status.message().find("'a\\x0a\\x1b[2J'"), std::string::npos) << status.message();
}

}  // namespace
}  // namespace shield
