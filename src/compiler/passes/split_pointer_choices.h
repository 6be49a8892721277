#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// `value = inside ? array[i] : fallback` on structs reads through a choice between two addresses, one of them on the
/// stack, which keeps that slot in memory. This moves the reads into the arms of the choice, and runs SROA again.
struct SplitPointerChoicesPass : llvm::PassInfoMixin<SplitPointerChoicesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
