#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Reads what the module's flags and attributes say before they go: marks each function with the wave size that it was
/// compiled for, and brings the hidden arguments of old code objects up to date.
void adoptAmdgpu(llvm::Module &module);

/// The counter ticks at 25 MHz on gfx90a and before, else at 100 MHz. This too needs the functions' attributes.
void raiseSteadyCounters(llvm::Module &module);

/// Removes those marks, and returns the size that the code's wave operations count on, or 0.
unsigned takeWaveSize(Compilation &compilation);

/// Raises `llvm.amdgcn.*` and the ROCm device libraries' functions. Returns whether there were any.
bool raiseAmdgpu(Compilation &compilation);

/// For an AMD target: raises only ROCm's arithmetic with a stated rounding. The library's own sets a mode register
/// around an operation, which the optimizer may move once it is inlined. Returns whether there was any.
bool raiseRoundedOcml(llvm::Module &module);

} // namespace gridkiln::compiler
