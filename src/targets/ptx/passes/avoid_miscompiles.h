#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::ptx {

/// A rule that changes an instruction in place, so that it no longer matches a pattern that LLVM 22's NVPTX back end
/// gets wrong. It never replaces one.
llvm::Value *avoidMiscompile(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::ptx
