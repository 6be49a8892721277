#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: constrained operations in the default rounding mode become the ordinary ones, and `lround`, `lrint`, `modf`
/// and `powi` with a constant exponent become simpler operations. None of them then needs a library.
llvm::Value *expandFloatIntrinsic(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
