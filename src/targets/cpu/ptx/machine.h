#pragma once

#include "compiler/dialects/ptx/operation.h"

namespace gridkiln::cpu::ptx {

using namespace compiler::ptx;

/// Gives PTX's barriers, warp operations, clusters and matrices their meaning as calls of the runtime.
const Machine &machine();

} // namespace gridkiln::cpu::ptx
