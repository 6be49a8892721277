#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// Aligns each static stack slot to its size, rounded up to a power of two and at most 16, and tells the copies that
/// use it. A GPU has no unaligned access: seven bytes take seven stores at alignment 1, and three at alignment 8.
struct AlignStackSlotsPass : llvm::PassInfoMixin<AlignStackSlotsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
