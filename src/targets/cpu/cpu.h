#pragma once

#include "compiler/target.h"

namespace gridkiln::cpu {

/// The one target `cpu`: NVVM-dialect IR, compiled to run on this machine's processor as it would on a GPU.
compiler::TargetFamily family();

} // namespace gridkiln::cpu
