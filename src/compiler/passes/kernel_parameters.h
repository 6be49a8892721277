#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// Gives kernels their struct and array parameters `byval`, which is the same to the host. A value has no address, so
/// indexing one at run time would need a copy on the stack; a parameter in memory can be indexed where it lies.
void passAggregatesInMemory(llvm::Module &module);

/// Once callees are inlined: removes stack copies of parameters that are only read, lets the back end take the address
/// of such a parameter without copying it, and marks the pointers inside parameters as global.
struct KernelParametersPass : llvm::PassInfoMixin<KernelParametersPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
