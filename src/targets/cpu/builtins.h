// libdevice's functions and the CUDA driver's, with neither of the two installed.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace gridkiln::cpu {

bool isBuiltin(llvm::StringRef name);

/// Gives `function` the body of the builtin `name`. Fails if its type does not suit it.
llvm::Error defineBuiltin(llvm::StringRef name, llvm::Function &function, bool flushDenormals);

} // namespace gridkiln::cpu
