#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: `vprintf` with a literal format becomes OpenCL's `printf`, which takes no other. The rest go to
/// device/opencl_printf.cpp.
llvm::Value *translatePrintf(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// After validation, since the portable form has no such space.
void moveFormatsToConstantMemory(llvm::Module &module);

} // namespace gridkiln::spirv
