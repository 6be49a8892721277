#pragma once

#include "gridkiln/export.h"

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace gridkiln::support {

/// All of a file or pipe. Throws an `Input` error if it cannot be read or holds more than `limit` bytes.
GRIDKILN_API std::string readFile(const std::filesystem::path &path, std::size_t limit);

/// Replaces the file in one step, so that a reader or a crash never sees part of it. Throws an `Input` error.
GRIDKILN_API void writeFile(const std::filesystem::path &path, std::string_view bytes);

/// Whether this is a name that `writeFile` uses until it is done, and leaves behind if its process is killed.
bool isUnfinishedFile(std::string_view name);

} // namespace gridkiln::support
