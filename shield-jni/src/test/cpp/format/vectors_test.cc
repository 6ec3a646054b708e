// Holds the C++ format equal to the Java one, through the files and cases of vectors.txt.

#include "fixtures/vectors.h"

#include <fstream>
#include <sstream>
#include <vector>

#include "crypto/primitives.h"
#include "fixtures/checks.h"
#include "fixtures/disk.h"
#include "fixtures/memory_file.h"
#include "format/chunked_writer.h"
#include "format/log_writer.h"
#include "fs/file_opener.h"

namespace shield {
namespace {

using Words = std::vector<std::string>;

Words Split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) {
      words.push_back(word);
    }
  }
  return words;
}

std::string ReadVectorFile(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(SHIELD_VECTORS "/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<Words> Lines(const std::string& kind) {
  std::vector<Words> lines;
  for (const std::string& line : Split(ReadVectorFile("vectors.txt"), '\n')) {
    if (line.starts_with(kind + " ")) {
      lines.push_back(Split(line, ' '));
    }
  }
  return lines;
}

// Follows the steps of a "file" line.
class VectorWriter {
 public:
  Status Write(const Words& line) {
    const Cipher cipher = line[2] == "aes-256-gcm" ? Cipher::kAes256Gcm : Cipher::kChaCha20Poly1305;
    const Layout layout = line[3] == "log" ? Layout::kLog : Layout::kChunked;
    VectorKey key;
    Header header;
    SHIELD_RETURN_IF_ERROR(
        Header::Create({cipher, layout, "vectors", line[1], 1}, key, salts_, &header, &keys_));
    SHIELD_RETURN_IF_ERROR(file_.Append(header.bytes()));
    if (layout == Layout::kLog) {
      SHIELD_RETURN_IF_ERROR(Reopen());
    } else {
      chunked_ = std::make_unique<ChunkedWriter>(keys_, &file_);
    }
    for (size_t i = 4; i < line.size(); ++i) {
      const Words step = Split(line[i], ':');
      SHIELD_RETURN_IF_ERROR(Step(step[0], step.size() > 1 ? std::stoul(step[1]) : 0));
    }
    return {};
  }

  const std::string& bytes() const { return file_.bytes; }
  uint64_t length() const { return log_ ? log_->length() : chunked_->length(); }

 private:
  Status Step(const std::string& name, size_t size) {
    if (name == "append") {
      const std::string data = VectorContent(length(), size);
      return log_ ? log_->Append(AsBytes(data)) : chunked_->Append(AsBytes(data));
    }
    if (log_ == nullptr) {
      return chunked_->Finish();
    }
    if (name == "meta") {
      return log_->AppendMetadata(std::vector<uint8_t>(size, 0xee));
    }
    if (name == "reopen") {
      return Reopen();
    }
    if (name != "seal") {
      SHIELD_RETURN_IF_ERROR(log_->Sync());
    }
    return name == "sync" ? Status() : log_->Seal();
  }

  Status Reopen() {
    LogCursor cursor(keys_, &file_, OnDamage::kFail);
    SHIELD_RETURN_IF_ERROR(cursor.MoveToEnd());
    log_ = std::make_unique<LogWriter>(keys_, &file_, salts_, cursor.position(), false);
    return {};
  }

  uint8_t next_salt_byte_ = 0;
  const SaltSource salts_ = [this](MutableBytes salt) {
    std::ranges::generate(salt, [this] { return next_salt_byte_++; });
    return Status();
  };
  MemoryFile file_;
  FileKeys keys_;
  std::unique_ptr<ChunkedWriter> chunked_;
  std::unique_ptr<LogWriter> log_;
};

std::string Changed(std::string bytes, const Words& change) {
  const size_t at = std::stoul(change[1]);
  if (change[0] == "flip") {
    bytes.at(at) ^= 1;
  } else if (change[0] == "cut" || change[0] == "extend") {
    bytes.resize(change[0] == "cut" ? at : bytes.size() + at);
  } else if (change[0] == "zero") {
    std::fill_n(&bytes.at(at), std::stoul(change[2]), 0);
  } else {
    bytes.at(at) = static_cast<char>(std::stoul(change[2]));
    Digest digest{};
    EXPECT_OK(Sha256(AsBytes(bytes).first(kHeaderBytes - 4), &digest));
    bytes.replace(kHeaderBytes - 4, 4, AsText(digest).substr(0, 4));
  }
  return bytes;
}

Status Read(const std::string& bytes, std::string* content) {
  const auto disk = std::make_shared<Disk>();
  disk->Put("vector", bytes);
  EncryptionSettings settings;
  settings.key_source = std::make_shared<VectorKey>();
  settings.store = "vectors";
  const FileOpener opener(disk, settings);
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(opener.Open("vector", {}, &file));
  std::unique_ptr<Source> source;
  SHIELD_RETURN_IF_ERROR(opener.Content(file, &source));
  return ReadAll(*source, content);
}

std::string Outcome(const std::string& bytes) {
  std::string content;
  const Status status = Read(bytes, &content);
  if (status.ok()) {
    return content == VectorContent(0, content.size()) ? std::to_string(content.size())
                                                       : "wrong bytes";
  }
  const std::map<Status::Code, std::string> names = {{Status::Code::kDamaged, "damaged"},
                                                     {Status::Code::kPlaintext, "plaintext"},
                                                     {Status::Code::kUnsupported, "unsupported"},
                                                     {Status::Code::kKey, "key"}};
  return names.at(status.code());
}

TEST(Vectors, AreWrittenByteForByteAndReadBack) {
  const std::vector<Words> lines = Lines("file");
  ASSERT_FALSE(lines.empty());
  for (const Words& line : lines) {
    SCOPED_TRACE(line[1]);
    const std::string stored = ReadVectorFile(line[1] + ".bin");
    VectorWriter writer;
    ASSERT_OK(writer.Write(line));
    EXPECT_TRUE(writer.bytes() == stored);
    EXPECT_EQ(Outcome(stored), std::to_string(writer.length()));
  }
}

TEST(Vectors, EachChangeHasItsStatedOutcome) {
  const std::vector<Words> lines = Lines("case");
  ASSERT_FALSE(lines.empty());
  for (const Words& line : lines) {
    EXPECT_EQ(Outcome(Changed(ReadVectorFile(line[1] + ".bin"), Split(line[2], ':'))), line[3])
        << line[1] << " " << line[2];
  }
}

}  // namespace
}  // namespace shield
