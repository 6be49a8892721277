#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// To LLVM, `noalias` also says that no barrier or fence lets another thread touch the memory, so it would reuse a
/// value that was loaded before one. Kernels do not mean that by `__restrict__`, and nvcc does not read it so. In a
/// function that may synchronize, only pointers that are never written through keep the attribute.
struct OrderRestrictedAccessesPass : llvm::PassInfoMixin<OrderRestrictedAccessesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
