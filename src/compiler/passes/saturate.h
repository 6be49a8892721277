#pragma once

#include <llvm/IR/Function.h>

namespace gridkiln::compiler {

/// LLVM leaves these results open, and kernels rely on what NVIDIA's GPUs do: a float converts to an integer with
/// saturation, and a shift by the width or more shifts everything out.
void saturateShiftsAndConversions(llvm::Function &function);

} // namespace gridkiln::compiler
