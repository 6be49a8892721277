#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::gcn {

/// The exit of one thread while the others go on. The hardware ends only whole waves, so this must become a kernel's
/// return. A fault needs none of this, since it may end the wave.
constexpr llvm::StringLiteral threadExitName = "gridkiln.exit";

/// Before the primitives are linked: gives the module's own exits that name, and has what leads to them inlined.
void markThreadExits(llvm::Module &module);

/// After inlining. Exits that are not in a kernel are left for validation. Returns whether it changed the module.
bool lowerThreadExits(llvm::Module &module);

} // namespace gridkiln::gcn
