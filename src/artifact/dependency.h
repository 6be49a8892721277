#pragma once

#include "gridkiln/export.h"

#include <string>

namespace gridkiln::artifact {

/// A file that a compile turned out to need, and so could not put in its key: an included file, or one that was looked
/// for and would have been included.
struct Dependency {
  std::string path = {};
  std::string digest = {}; ///< `artifact::digest` of the bytes that the compile read; empty if there was no such file.
};

/// Stands for a file's contents where hashing them would take too long: no tool can change a file and keep its change
/// time. It may take the place of a digest. Empty if there is no such file.
GRIDKILN_API std::string stampOf(const std::string &path);

GRIDKILN_API bool isUnchanged(const Dependency &dependency);

} // namespace gridkiln::artifact
