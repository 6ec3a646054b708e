#include "fs/inner_folders.h"

#include <algorithm>
#include <array>
#include <utility>

#include "fs/file_names.h"

namespace shield {
namespace {

// Without repeated or final slashes.
std::string Squeezed(std::string_view path) {
  std::string result(path);
  const auto repeated =
      std::ranges::unique(result, [](char a, char b) { return a == '/' && b == '/'; });
  result.erase(repeated.begin(), repeated.end());
  if (result.ends_with('/')) {
    result.pop_back();
  }
  return result;
}

bool ConsistsOf(std::string_view name, std::string_view characters) {
  return !name.empty() && name.find_first_not_of(characters) == std::string_view::npos;
}

// A backup's "private/NUMBER", or an offloaded job's "OFFLOAD/ID".
bool IsNumberedFolder(std::string_view folder) {
  const std::string_view name = BaseName(folder);
  const std::string_view above = Folder(folder);
  const std::string_view parent = BaseName(above.substr(0, above.size() - 1));
  return (parent == "private" && ConsistsOf(name.substr(0, name.find(".tmp")), "0123456789")) ||
         (parent == "OFFLOAD" && ConsistsOf(name, "0123456789abcdef"));
}

bool HasInnerName(std::string_view folder) {
  constexpr std::array<std::string_view, 8> kNames{
      "archive", "blob_dir", "lost", "meta", "private", "shared", "shared_checksum", "OFFLOAD"};
  // A checkpoint or an export is built in NAME.tmp.
  return folder.ends_with(".tmp") || std::ranges::find(kNames, BaseName(folder)) != kNames.end();
}

}  // namespace

InnerFolders::InnerFolders(std::vector<std::string> roots) : roots_(std::move(roots)) {
  for (std::string& root : roots_) {
    root = Squeezed(root) + "/";
  }
  // Where one root lies in another, the user named the way to it.
  std::ranges::sort(roots_, std::ranges::greater());
}

void InnerFolders::AddUsersFolder(std::string_view folder) {
  if (std::string path = Squeezed(folder); HasInnerName(path)) {
    const std::scoped_lock lock(mutex_);
    users_folders_.insert(std::move(path));
  }
}

size_t InnerFolders::Depth(std::string_view folder) const {
  const std::string path = Squeezed(folder);
  for (const std::string& root : roots_) {
    if (const std::string whole = path + "/"; whole.starts_with(root)) {
      return std::ranges::count(whole.substr(root.size()), '/');
    }
  }
  if (IsNumberedFolder(path)) {
    return 2;
  }
  if (!HasInnerName(path)) {
    return 0;
  }
  const std::scoped_lock lock(mutex_);
  return users_folders_.contains(path) ? 0 : 1;
}

}  // namespace shield
