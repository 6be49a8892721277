#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: each integer intrinsic, of any width, becomes plain instructions and OpenCL's bit counts.
llvm::Value *expandIntegerOperation(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::spirv
