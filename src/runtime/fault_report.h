#pragma once

#include "gridkiln/error.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace gridkiln::runtime {

/// What a failing thread gave; see fault_abi.h.
struct RaisedFault {
  std::string_view site, caller;
  std::array<std::string_view, 3> texts;
  std::array<std::int64_t, 2> numbers;
};

/// The cause as its message, with its place and call chain.
Diagnostic explainFault(const RaisedFault &fault);

using Index3 = std::array<std::uint32_t, 3>;

std::string faultMessage(std::string_view kernel, const Index3 &block, const Index3 &thread, std::string_view cause);

} // namespace gridkiln::runtime
