#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Marks `convergent` all that may reach a barrier or a warp operation. Front ends leave the mark out, and the
/// optimizer would then copy such a call into the two arms of a branch.
void inferConvergent(llvm::Module &module);

} // namespace gridkiln::compiler
