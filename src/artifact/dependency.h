#pragma once

#include <string>

namespace gridkiln::artifact {

/// A file that a compile turned out to need, and so could not put in its key: an included file, or one that was looked
/// for and would have been included.
struct Dependency {
  std::string path = {};
  std::string digest = {}; ///< `artifact::digest` of the bytes that the compile read; empty if there was no such file.
};

} // namespace gridkiln::artifact
