#pragma once

#include "gridkiln/compiler.h"
#include "gridkiln/runtime.h"

namespace gridkiln {

/// Compiles the job and loads it on the device. The device decides the format, and the target and PTX version unless
/// the job sets them.
GRIDKILN_API Module compileAndLoad(Device device, Job job);

} // namespace gridkiln
