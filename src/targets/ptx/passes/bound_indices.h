#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::ptx {

/// Narrows the range of a kernel's thread indices and block sizes to what its launch bounds allow.
struct BoundIndicesPass : llvm::PassInfoMixin<BoundIndicesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::ptx
