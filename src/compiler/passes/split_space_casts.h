#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Whether the code casts a pointer straight from one memory to another, which validation refuses.
bool castsBetweenMemories(llvm::Module &module);

/// Leads each such cast through the generic space. The optimizer makes them by merging two valid casts, on a path that
/// the kernel never takes with that pointer.
void splitSpaceCasts(llvm::Module &module);

} // namespace gridkiln::compiler
