#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// What the names in `device/soft_float.cpp` begin with.
constexpr llvm::StringLiteral softFloatPrefix = "gridkiln_quad_";

/// A rule: arithmetic on `fp128` becomes calls of `device/soft_float.cpp`. Transcendental functions are left.
llvm::Value *softenFp128(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
