#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

constexpr llvm::StringLiteral exitName = "__gridkiln_exit_thread";

/// An OpenCL thread ends only by returning from its kernel. A trap or an exit becomes a return, and each caller on the
/// way returns too. So does `unreachable`, which drivers take badly next to a barrier.
void lowerExits(llvm::Module &module);

} // namespace gridkiln::spirv
