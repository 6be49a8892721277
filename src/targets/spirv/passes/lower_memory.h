#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: an address is computed in bytes, a short copy or fill becomes plain accesses, and the intrinsics that only
/// say something about memory or values go.
llvm::Value *lowerMemoryOperation(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// A rule: leaves only the atomic operations that OpenCL has, on integers of 32 and 64 bits. The others become loops of
/// compare-and-swap on the word that holds them.
llvm::Value *lowerAtomic(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::spirv
