#pragma once

#include "compiler/dialects/ptx/machine.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Error.h>

namespace gridkiln::compiler::ptx {

/// On inline assembly that was written for the job's target, which is not NVIDIA's.
constexpr llvm::StringLiteral nativeAssemblyAttribute = "gridkiln.native";

bool mayBePtx(const llvm::CallBase &call);

/// Gives `body` the meaning of `callee`, which is a declaration or inline assembly, or says why it cannot.
using Definer = llvm::function_ref<llvm::Error(const llvm::Value &callee, llvm::Function &body)>;

llvm::Error defineAssembly(const llvm::InlineAsm &assembly, llvm::Function &body, const Machine &machine);

/// Replaces inline PTX and the calls of these declarations with their bodies, and so on for what those call.
/// What cannot be defined stays: it may be dead.
void expandCalls(llvm::Module &module, llvm::function_ref<bool(const llvm::Function &)> needsBody, Definer define);

/// Why `expandCalls` left this call.
llvm::Error tryToDefine(llvm::CallBase &call, Definer define);

} // namespace gridkiln::compiler::ptx
