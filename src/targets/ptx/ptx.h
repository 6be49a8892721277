#pragma once

#include "compiler/target.h"

namespace gridkiln::ptx {

/// NVIDIA GPUs: PTX, and cubins through ptxas.
compiler::TargetFamily family();

} // namespace gridkiln::ptx
