#include "runtime/drivers/cpu/gang.h"

#include "runtime/drivers/cpu/mapping.h"

namespace gridkiln::cpu {

static std::uint64_t addressOf(const Gang &gang, int lane) {
  const int form = gang.stepAndForm & (Gang::formCount - 1);
  if (form == Gang::Listed) return gang.addresses[lane];
  const std::int64_t step = (gang.stepAndForm - form) / Gang::formCount;
  return gang.base + step * (form == Gang::Indexed ? gang.indices[lane] : lane);
}

void blameAccess(Gang &gang, std::optional<void *> address) {
  constexpr std::uint64_t widestElement = 8, userAddresses = std::uint64_t{1} << 47;
  const std::uint64_t page = reinterpret_cast<std::uintptr_t>(address.value_or(nullptr)) / pageBytes;
  // The processor names the page, but not always the element. A record or a misaligned one may start before it.
  const bool isStrided = gang.stepAndForm > 0 && gang.stepAndForm % Gang::formCount == Gang::Strided;
  const std::uint64_t widest = isStrided ? gang.stepAndForm / Gang::formCount : widestElement;
  for (const std::uint64_t reach : {std::uint64_t{0}, widest - 1})
    for (int lane = 0; lane < int{warpSize}; ++lane) {
      const std::uint64_t own = addressOf(gang, lane);
      if (!(gang.lanes >> lane & 1) || (address ? (own + reach) / pageBytes != page : own < userAddresses)) continue;
      gang.lanes = 1U << lane;

      return;
    }
}

} // namespace gridkiln::cpu
