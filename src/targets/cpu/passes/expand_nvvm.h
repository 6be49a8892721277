#pragma once

#include "compiler/compilation.h"

#include <llvm/IR/InstrTypes.h>

namespace gridkiln::cpu {

/// Replaces inline PTX, NVVM intrinsics and calls of builtins with plain IR and calls of the runtime. The special
/// registers stay, since they are easier to optimize as they are. So does what cannot be replaced: it may be dead.
void expandNvvm(compiler::Compilation &compilation);

/// Why `expandNvvm` left this call; empty if it is none of its concern.
std::string whyNotExpanded(llvm::CallBase &call);

} // namespace gridkiln::cpu
