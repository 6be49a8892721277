#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: math becomes OpenCL's builtins. A multiply and an add are fused where both allow it.
llvm::Value *mapMath(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// A rule: `half` and `bfloat` are computed in `float` and converted in software, since a device need have neither.
llvm::Value *widenNarrowFloat(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// A rule for the floating-point intrinsics that OpenCL has no function for.
llvm::Value *expandFloatOperation(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::spirv
