#pragma once

#include "compiler/dialects/ptx/machine.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace gridkiln::compiler::ptx {

struct Snippet {
  llvm::StringRef text;
  /// For each parameter, the result that starts with its value, or -1. May be short.
  llvm::ArrayRef<int> ties = {};
  bool isVolatile = false;
};

/// Gives `function`, which has no body yet, one that does what the PTX does. The operands `$0`, `$1` and so on are the
/// function's results and then its parameters. The error names what is wrong or not supported.
llvm::Error translate(const Snippet &snippet, llvm::Function &function, const Machine &machine);

} // namespace gridkiln::compiler::ptx
