#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// Turns a small, aligned `memcpy`, `memmove` or `memset` into 16-byte loads and stores, as a `float4` assignment
/// should be. The back end would move 8 bytes at a time.
struct WidenCopiesPass : llvm::PassInfoMixin<WidenCopiesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
