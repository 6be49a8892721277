#include "runtime/drivers/cuda/target.h"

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

} // namespace gridkiln::cuda
