#pragma once

#include "gridkiln/export.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace gridkiln::artifact {

constexpr std::size_t digestLength = 32;

/// XXH3's 128-bit hash, in lowercase hexadecimal.
GRIDKILN_API std::string digest(std::string_view bytes);

} // namespace gridkiln::artifact
