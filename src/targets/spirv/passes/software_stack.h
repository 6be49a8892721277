#pragma once

#include "compiler/passes/add_parameter.h"

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// The groups of functions that call one another, or of one that calls itself.
llvm::SmallVector<compiler::FunctionSet> recursiveGroups(llvm::Module &module);

/// OpenCL has neither recursion nor stack slots of a run-time size. A function that needs either gets an array to
/// serve as its stack. Outgrowing that is a fault, through `gridkiln_throw`.
void useSoftwareStacks(llvm::Module &module);

} // namespace gridkiln::spirv
