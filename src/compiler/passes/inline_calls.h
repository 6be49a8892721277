#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::compiler {

/// Marks the functions that came from a device library, which are optimized already.
constexpr llvm::StringLiteral libraryAttribute = "gridkiln-library";

struct InlinePolicy {
  int level = 0;            ///< At 0, only what is marked `alwaysinline`.
  bool simplifyAll = false; ///< And not only the functions that something was inlined into.
  bool keepLargeLibraryCalls = false;
};

/// Inlines nearly every call, since a call on a GPU costs a stack frame and hides address spaces. `simplify` is called
/// on each function that stays or is copied more than once, after its own calls were inlined.
void inlineCalls(llvm::Module &module, const InlinePolicy &policy, llvm::FunctionAnalysisManager &analyses,
                 llvm::function_ref<void(llvm::Function &)> simplify);

} // namespace gridkiln::compiler
