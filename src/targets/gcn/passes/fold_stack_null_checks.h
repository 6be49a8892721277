#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::gcn {

/// Address 0 of the stack is a valid one, so LLVM keeps a comparison of a stack object with null, and it comes out true
/// for the first object. This decides those of a pointer that phis, selects and casts choose among stack objects and
/// null. The objects can then often live in registers.
struct FoldStackNullChecksPass : llvm::PassInfoMixin<FoldStackNullChecksPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

/// If a check is left, of a pointer from memory or from a caller, keeps every object away from address 0.
void reserveStackAddressZero(llvm::Module &module);

} // namespace gridkiln::gcn
