#pragma once

#include "gridkiln/llvm.h"

namespace gridkiln::jit {

/// A digest of all that can change the job's artifact; nothing if that cannot be known.
std::optional<std::string> cacheKey(const Job &job, const PassCallback &addPasses);

} // namespace gridkiln::jit
