#pragma once

#include "targets/cpu/ptx/machine.h"

namespace gridkiln::cpu::ptx {

/// Emits `wmma`, `mma`, `ldmatrix`, `stmatrix` and `movmatrix`, and returns false for any other. The order of the
/// pieces of `word` matters to them.
bool emitMatrix(Operation &operation, llvm::StringRef word);

} // namespace gridkiln::cpu::ptx
