#pragma once

#include "compiler/target.h"

namespace gridkiln::spirv {

/// `spirv64`: SPIR-V for OpenCL devices.
compiler::TargetFamily family();

} // namespace gridkiln::spirv
