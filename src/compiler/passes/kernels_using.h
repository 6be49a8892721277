#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Function.h>

namespace gridkiln::compiler {

/// The kernels that can reach a symbol, through calls, function addresses and initializers.
llvm::SmallVector<llvm::Function *> kernelsUsing(llvm::GlobalValue &symbol);

} // namespace gridkiln::compiler
