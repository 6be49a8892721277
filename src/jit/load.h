#pragma once

#include "gridkiln/jit.h"
#include "gridkiln/llvm.h"

namespace gridkiln::jit {

/// The job, with what the device decides filled in.
Job forDevice(Device device, Job job);

/// What `compileAndLoad` loads.
Artifact compileFor(Device device, Job job, const PassCallback &addPasses);

} // namespace gridkiln::jit
