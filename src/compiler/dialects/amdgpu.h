#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Reads what the module's flags and attributes say before they go: marks each function with the wave size that it was
/// compiled for, and brings the hidden arguments of old code objects up to date.
void adoptAmdgpu(llvm::Module &module);

/// Removes those marks, and returns the size that the code's wave operations count on, or 0.
unsigned takeWaveSize(Compilation &compilation);

/// Raises `llvm.amdgcn.*` and the ROCm device libraries' functions. Returns whether there were any.
bool raiseAmdgpu(Compilation &compilation);

} // namespace gridkiln::compiler
