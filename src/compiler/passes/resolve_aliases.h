#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Replaces every alias with what it stands for. A private variable takes over the name of its exported alias.
void resolveAliases(llvm::Module &module);

} // namespace gridkiln::compiler
