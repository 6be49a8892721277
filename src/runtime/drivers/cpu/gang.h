#pragma once

#include "runtime/drivers/cpu/abi.h"

#include <optional>

namespace gridkiln::cpu {

/// After an invalid access at `address`, which is unknown if no processor could have it: leaves only the first lane
/// that made one active, and sets `address` to that lane's. Changes nothing if the access was the same for all lanes.
void blameAccess(Gang &gang, std::optional<void *> &address);

} // namespace gridkiln::cpu
