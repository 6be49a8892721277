#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// `value = inside ? array[i] : fallback` on structs copies from a choice between two addresses, one of them on the
/// stack. SROA can move a load into the arms of such a choice, but not a `memcpy`, so the slot would stay in memory.
/// This turns those small copies into loads and stores, and runs SROA again.
struct SplitPointerChoicesPass : llvm::PassInfoMixin<SplitPointerChoicesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
