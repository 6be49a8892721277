// NumPy's file format, versions 1.0 to 3.0.
#pragma once

#include "element_type.h"

#include <vector>

namespace gridkiln::cli {

struct ArrayLayout {
  const ElementType *type = nullptr;
  std::vector<std::uint64_t> shape = {};
  bool isBoolean = false; ///< Then the type is `u8`.
};

struct NpyArray {
  ArrayLayout layout;
  std::string bytes; ///< Row-major and in the host's byte order, whatever the file's.
};

/// Throws an `Input` error that names the file and the cause.
NpyArray readNpy(const std::string &path, std::size_t limitBytes);

/// What comes before the elements in a file.
std::string npyHeader(const ArrayLayout &layout);

} // namespace gridkiln::cli
