#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Removes what only a CPU's runtime gives a meaning: unwinding, garbage collectors, stack protectors, instrumentation,
/// destructors. A computed `goto` becomes a switch.
void removeHostFeatures(llvm::Module &module);

/// A rule: drops a call's operand bundles and its promise to be a tail call, and the intrinsics that are only hints.
llvm::Value *removeHostHint(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
