#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Rewrites what the processor's back end would fail on, or would give another meaning than a GPU's.
void legalize(llvm::Module &module);

} // namespace gridkiln::cpu
