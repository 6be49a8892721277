#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule for the integer intrinsics that code generation expands into a division, too late for that division to be
/// legalized: fixed-point arithmetic, and funnel shifts of odd widths.
llvm::Value *expandIntegerIntrinsic(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
