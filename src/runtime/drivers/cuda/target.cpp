#include "runtime/drivers/cuda/target.h"

#include <charconv>
#include <utility>

namespace gridkiln::cuda {

unsigned ptxVersionFor(int driverVersion) {
  if (driverVersion >= 13000) return 90;
  // CUDA 12.6 brought no new PTX.
  const unsigned minor = driverVersion % 1000 / 10;
  return 80 + (minor < 6 ? minor : minor - 1);
}

std::string targetFor(unsigned capability, unsigned ptxVersion) {
  // Each with its lowest PTX version. A test keeps this in step with the compiler's list.
  constexpr std::pair<unsigned, unsigned> plainTargets[] = {{121, 88}, {120, 87}, {110, 90}, {103, 88},
                                                            {100, 86}, {90, 78},  {89, 78},  {88, 90},
                                                            {87, 74},  {86, 71},  {80, 70},  {75, 63}};
  for (const auto &[target, lowestPtx] : plainTargets)
    if (target <= capability && lowestPtx <= ptxVersion) return "sm_" + std::to_string(target);
  return {};
}

std::optional<unsigned> rankFor(unsigned capability, std::string_view target, Format format) {
  if (!target.starts_with("sm_") || (format != Format::Assembly && format != Format::Object)) return std::nullopt;
  unsigned needed = 0;
  const std::string_view suffix(std::from_chars(target.begin() + 3, target.end(), needed).ptr, target.end());
  const bool isCubin = format == Format::Object;
  // Only plain PTX runs on later generations, and an `a` target runs on no other device at all.
  const bool sameGeneration = needed / 10 == capability / 10;
  if (needed > capability || ((isCubin || suffix == "f") && !sameGeneration) || (suffix == "a" && needed != capability))
    return std::nullopt;
  return (isCubin ? 1U << 24 : 0) + 4 * needed + (suffix == "a" ? 2 : suffix == "f");
}

} // namespace gridkiln::cuda
