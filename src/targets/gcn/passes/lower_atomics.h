#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::gcn {

/// A rule: every atomic gets one of AMDGPU's scopes, and one on the stack or in constant memory becomes a plain access.
llvm::Value *lowerAtomic(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::gcn
