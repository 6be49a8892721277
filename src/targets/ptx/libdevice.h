#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Tells the optimizer what front ends do not: `__nv_*` functions touch no memory but what they are pointed to.
void markLibdevicePure(llvm::Module &module);

/// Links the `__nv_*` functions that the module calls, with their reflection folded for this job.
/// Reads nothing if there is no such call; throws if there is one and libdevice is not installed.
void linkLibdevice(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
