#pragma once

#include "targets/gcn/machine.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::gcn {

/// A rule for the operations that LLVM 22's AMDGPU back end stops at, though it takes their neighbours.
llvm::Value *avoidCrash(llvm::IRBuilderBase &builder, llvm::Instruction &instruction, const Processor &processor);

} // namespace gridkiln::gcn
