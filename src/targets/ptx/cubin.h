// Assembling as a step of its own, for the drop-ins, whose callers get both the PTX and the cubin.
#pragma once

#include "gridkiln/artifact.h"

namespace gridkiln::ptx {

/// Runs ptxas with these options, or finds its result in the cache. Each line that it printed is one of the warnings.
GRIDKILN_API Artifact makeCubin(const std::string &ptx, const std::string &target, std::vector<std::string> options,
                                bool usesCache);

} // namespace gridkiln::ptx
