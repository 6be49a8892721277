#pragma once

#include "runtime/drivers/cpu/abi.h"

#include <algorithm>
#include <optional>

namespace gridkiln::cpu {

/// This machine's processor, then each x86-64 level, for code that will run elsewhere.
constexpr std::array<std::string_view, 5> targetNames = {"cpu", "cpu_v1", "cpu_v2", "cpu_v3", "cpu_v4"};

/// Nothing if the target is not a CPU's.
inline std::optional<std::uint32_t> levelOf(std::string_view target) {
  const auto *const found = std::ranges::find(targetNames, target);
  if (found == targetNames.end()) return std::nullopt;
  return found == targetNames.begin() ? processorLevel() : static_cast<std::uint32_t>(found - targetNames.begin());
}

} // namespace gridkiln::cpu
