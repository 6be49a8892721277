#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: `printf`, `puts` and `putchar` become the driver's `vprintf`, which takes its values in one buffer.
llvm::Value *lowerPrintf(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

bool isPrintFunction(llvm::StringRef name);

} // namespace gridkiln::compiler
