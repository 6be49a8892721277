#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: math that a GPU has no accurate instruction for becomes calls by libdevice's names, lane by lane and in at
/// least single precision. Only `fastMath` chooses the approximate functions: they are far off outside a small range,
/// which an `afn` flag does not allow for.
llvm::Value *lowerMath(llvm::IRBuilderBase &builder, llvm::Instruction &instruction, bool fastMath);

/// Whether `lowerMath` knows a C function of this name that has no intrinsic: `erff`, `lgamma`.
bool isLibdeviceMath(llvm::StringRef name);

} // namespace gridkiln::compiler
