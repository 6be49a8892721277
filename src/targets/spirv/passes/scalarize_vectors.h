#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: whatever computes on vectors goes lane by lane, so that they are only moved.
llvm::Value *scalarizeVector(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::spirv
