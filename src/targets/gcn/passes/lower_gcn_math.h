#pragma once

#include "gridkiln/compiler.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::gcn {

/// A rule: math intrinsics, and calls by libm's and libdevice's names, become what the back end computes accurately
/// itself, or else calls of ROCm's `ocml`.
llvm::Value *lowerGcnMath(llvm::IRBuilderBase &builder, llvm::Instruction &instruction, const Options &options);

/// Whether `device/amdgpu_math.cpp` defines this name.
bool isOwnMath(llvm::StringRef name);

} // namespace gridkiln::gcn
