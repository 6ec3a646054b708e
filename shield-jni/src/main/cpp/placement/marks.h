#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "placement/places.h"

// Keeps a database from opening without some of its files. Logs go missing
// when the settings have changed, a disk is not mounted, or another host takes over.
//
// For each kind with a location of its own, an empty file "PLACED-1-KIND-ID" stands in the main
// folder and in the other one. This names the mistake; it is the pins that stand against
// whoever controls the storage.
namespace shield {

bool IsMark(std::string_view name);

// For a reader, which takes no lock. Fails unless each mark among the `names` in the main place of
// `folder` is among the `others` in its other places.
rocksdb::IOStatus CheckMarks(const Places& places, const std::string& folder,
                             const std::vector<std::string>& names,
                             const std::vector<std::string>& others);

// Fails unless each mark of `folder` has its twin where the settings now say, and marks what is
// newly placed. The folders must exist, and nobody else may be writing them.
rocksdb::IOStatus CheckAndMark(const Places& places, const std::string& folder);

}  // namespace shield
