#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::ptx {

/// The back end keeps double division and square root exact whatever their flags. This gives those flagged `afn` the
/// hardware's estimate and Newton steps, which leave an error of a few units in the last place.
struct ApproximateDoublesPass : llvm::PassInfoMixin<ApproximateDoublesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::ptx
