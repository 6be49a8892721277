#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::ptx {

/// A rule: `lowerMath`, but for what PTX has instructions of its own for, directed rounding among it.
llvm::Value *lowerPtxMath(llvm::IRBuilderBase &builder, llvm::Instruction &instruction, bool fastMath);

} // namespace gridkiln::ptx
