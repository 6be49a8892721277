#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Links the `__nv_*` functions that the module calls, with their reflection folded for this job.
/// Reads nothing if there is no such call; throws if there is one and libdevice is not installed.
void linkLibdevice(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
