#pragma once

#include <llvm/IR/Function.h>

namespace gridkiln::spirv {

/// Whether all threads of a block are sure to reach each of these instructions together, or none of them.
bool areReachedTogether(llvm::Function &kernel, llvm::ArrayRef<llvm::Instruction *> places);

} // namespace gridkiln::spirv
