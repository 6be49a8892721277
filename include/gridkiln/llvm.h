// For front ends that hand over an `llvm::Module` or add passes. They must share one LLVM with Gridkiln, so they link
// `gridkiln::llvm`, a static library that uses their LLVM 22, in place of `gridkiln::compiler`, which hides its own.
#pragma once

#include "gridkiln/compiler.h"

#include <llvm/IR/PassManager.h>

namespace gridkiln {

/// Each point lies at the end of the optimizer's stage of that name, and is reached at every optimization level.
enum class ExtensionPoint { Start, Simplify, Early, Loop, Scalar, Vector, Cleanup };

/// Adds the caller's passes for one extension point. They run after the target's.
using PassCallback = std::function<void(ExtensionPoint point, llvm::ModulePassManager &passes)>;

/// A copy of `module`, which stays the caller's.
Source toSource(const llvm::Module &module);

/// A job that fails validation is run a second time, with line information, to find where the errors are.
Artifact compile(const Job &job, const PassCallback &addPasses);

} // namespace gridkiln
