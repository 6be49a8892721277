#pragma once

#include "compiler/diagnostics.h"

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Leaves only initializers that any assembler can write: bytes, ordinary numbers, and whole addresses with an offset,
/// with no cycle among the variables. A constructor stores the rest. Reports what it could not store either.
void flattenInitializers(llvm::Module &module, Diagnostics &diagnostics);

} // namespace gridkiln::compiler
