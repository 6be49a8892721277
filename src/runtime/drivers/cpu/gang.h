#pragma once

#include "runtime/drivers/cpu/abi.h"

#include <optional>

namespace gridkiln::cpu {

/// After an invalid access at `address`, which is unknown if no processor could have it: leaves only the first lane
/// that made one active. If the access was the same for all lanes, any may be left.
void blameAccess(Gang &gang, std::optional<void *> address);

} // namespace gridkiln::cpu
