#pragma once

#include "gridkiln/llvm.h"
#include "jit/promises.h"

namespace gridkiln::jit {

/// Tells the module's one kernel what is promised, and leaves its signature alone. It is for every extension point,
/// since inlining and unrolling bring more reads of a struct to light. Returns whether anything may have changed.
bool foldPromises(llvm::Module &module, const Promises &promises, ExtensionPoint point);

} // namespace gridkiln::jit
