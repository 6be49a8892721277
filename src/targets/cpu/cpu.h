#pragma once

#include "compiler/target.h"

namespace gridkiln::cpu {

/// `cpu` and its levels: NVVM-dialect IR, compiled to run on an x86-64 processor as it would on a GPU.
compiler::TargetFamily family();

} // namespace gridkiln::cpu
