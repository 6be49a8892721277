#pragma once

#include "compiler/diagnostics.h"

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Whether this is a list such as `llvm.global_ctors`, which is a note to the compiler and no variable.
bool isCompilerList(const llvm::GlobalObject &symbol);

enum class Initializers {
  Plain,
  Bytes, ///< No address and no member: zeros, an array of numbers, or a struct of one array of bytes.
};

/// Leaves only initializers that any assembler can write: bytes, ordinary numbers, and whole addresses with an offset,
/// with no cycle among the variables. A constructor stores the rest. Reports what it could not store either.
void flattenInitializers(llvm::Module &module, Diagnostics &diagnostics, Initializers form = Initializers::Plain);

} // namespace gridkiln::compiler
