#pragma once

namespace shield {

// A key of IOOptions::property_bag for FileSystem::GetFileSize. Its value is a length of content,
// in decimal. The reply is then how many stored bytes a copy of the file needs to hold that
// content. For a manifest that has grown since the caller learnt the length, it may be
// IOStatus::Busy.
inline constexpr const char* kStoredSizeForCopy = "shield.copy";

}  // namespace shield
