#pragma once

#include "compiler/compilation.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// Whether this primitive asks which memory a pointer is in. OpenCL's own answer does not hold on a CPU.
bool isSpaceTest(llvm::StringRef name);

/// A rule, for a pointer whose origin can be seen.
llvm::Value *foldSpaceTest(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// Compares the other pointers with each object in that memory. The tests, and all uses of shared memory, must be in
/// the kernels' own bodies.
void lowerSpaceTests(compiler::Compilation &compilation);

} // namespace gridkiln::spirv
