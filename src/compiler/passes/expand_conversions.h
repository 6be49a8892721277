#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: conversions between floats and integers that hardware lacks (over 64 bits, to `i1`, `fp128`) or would round
/// twice (`bfloat`) become integer arithmetic, without branches.
llvm::Value *expandConversion(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
